"""Plans paths on which a robot touches nothing along their whole length, or says why there is none.

site = wideberth.Map.load("office.yaml")
planner = wideberth.Planner(site, radius=0.22)
plan = planner.plan((1.5, 1.5), (21, 13.5))
"""

from ._map import Map
from ._picture import Picture
from ._planner import OPTIONS, Matrix, Planner
from ._report import Report
from ._results import Plan, PlanningError
from ._site import Place, Site, Zone
from ._traffic import Hold, Journey, Traffic

__all__ = [
    "OPTIONS",
    "Hold",
    "Journey",
    "Map",
    "Matrix",
    "Picture",
    "Place",
    "Plan",
    "Planner",
    "PlanningError",
    "Report",
    "Site",
    "Traffic",
    "Zone",
]
