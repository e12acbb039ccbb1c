from collections.abc import Sequence
from dataclasses import dataclass

from . import _native
from ._picture import Crop, Picture
from ._results import Plan, PlanningError, result_of


@dataclass(frozen=True)
class Hold:
    """Do not go beyond `at` metres of your own path until `robot` has covered `passed` metres of its own."""

    at: float
    robot: str
    passed: float


@dataclass(frozen=True)
class Journey:
    """One robot's path and holds. Without a path it stays at its start, and the others keep clear of it.

    `arrival` is in seconds, if all robots drive at their speeds.
    """

    id: str
    result: Plan | PlanningError
    arrival: float | None
    holds: list[Hold]


class Traffic:
    """A fleet's `journeys`, in the order of the robots. A notebook draws them."""

    def __init__(self, native: _native.Traffic, ids: Sequence[str]) -> None:
        """Use `Planner.traffic`."""
        self._native = native
        self.journeys = [
            Journey(name, result_of(outcome), arrival, [Hold(*hold) for hold in holds])
            for name, (outcome, arrival, holds) in zip(ids, native.journeys(), strict=True)
        ]

    def picture(self, seconds: float = 0.0, crop: Crop = None) -> Picture:
        """All the routes, with the robots where they are after so many seconds."""
        if not seconds >= 0:
            raise ValueError(f"seconds is {seconds}, but must be 0 or more")
        return Picture(self._native.svg(seconds, crop))

    def _repr_svg_(self) -> str:
        return self.picture().svg

    def __repr__(self) -> str:
        arriving = sum(journey.arrival is not None for journey in self.journeys)
        return f"<Traffic in which {arriving} of {len(self.journeys)} arrive>"
