import json
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from functools import partial
from os import PathLike
from types import MappingProxyType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._map import Map
from ._picture import Crop, Picture
from ._report import Report
from ._results import Plan, PlanningError, result_of
from ._site import Site, Zone, zone_file_text
from ._traffic import Traffic

File: TypeAlias = str | PathLike[str] | None
Numbers: TypeAlias = Sequence[float] | NDArray[Any]
Position: TypeAlias = Numbers | str
Positions: TypeAlias = Sequence[Position] | NDArray[Any]

OPTIONS: Mapping[str, str] = MappingProxyType(dict(_native.options()))
"""Each keyword of `Planner` that sets an option, and what it does."""


@dataclass(frozen=True, eq=False)
class Matrix:
    """The trips between N places, as N x N arrays indexed [from, to].

    Where there is no path, `length` and `duration` are infinite. The diagonal is "ok" and 0.
    `names` holds each place's name, or its index as text if it was given as a position.
    """

    status: NDArray[np.str_]
    length: NDArray[np.float64]
    duration: NDArray[np.float64]
    names: tuple[str, ...]

    def between(self, start: str, goal: str) -> tuple[str, float, float]:
        """The status, the length and the duration of the trip between two of the `names`."""
        for name in {start, goal}.difference(self.names):
            raise ValueError(f"the matrix has no place {name!r}")
        cell = self.names.index(start), self.names.index(goal)
        return str(self.status[cell]), float(self.length[cell]), float(self.duration[cell])


class Planner:
    """A map made ready for one robot. Threads may share it: it plans without the GIL.

    A position is (x, y) in metres, or (x, y, yaw) where the heading matters, or the name of a site's place.
    """

    def __init__(
        self,
        site: Map | Site,
        *,
        robot: str | None = None,
        zones: File | Iterable[Zone] = None,
        keep_out: File = None,
        cost_mask: File = None,
        params: File = None,
        **options: object,
    ) -> None:
        """Takes any option of `OPTIONS`, such as `radius`, `footprint` or `turning_radius`.

        `robot` is one of a site's `robots`. `zones` is a zone file or a list of `Zone`, which hold beside
        a site's own. The two masks are map files. `params` is a parameter file, the node's or Nav2's,
        which the options override.
        """
        if not isinstance(site, Map | Site):
            raise ValueError(f"site is a {type(site).__name__}; make one with Site.load, Map.load or Map.from_array")
        zone_file, zone_list = (zones, ()) if isinstance(zones, str | PathLike | None) else (None, zones)
        files = {"params": params, "zones": zone_file, "keep_out": keep_out, "cost_mask": cost_mask}
        for name, file in files.items():
            if not isinstance(file, str | PathLike | None):
                raise ValueError(f"{name} is a {type(file).__name__}, but must be the name of a file")
        floor, of_a_site = (site.map, site._native) if isinstance(site, Site) else (site, None)
        self._places = list(site.places) if isinstance(site, Site) else []
        self._native = _native.Planner(
            floor._native, options, list(files.values()), of_a_site, robot, zone_file_text(zone_list)
        )
        for warning in self._native.warnings:
            warnings.warn(warning, stacklevel=2)

    def plan(self, start: Position, goal: Position, via: Positions = ()) -> Plan:
        """The best path through the waypoints `via`, or a `PlanningError` that says why there is none."""
        result = result_of(self._native.plan(start, goal, via))
        if isinstance(result, PlanningError):
            raise result
        return result

    def batch(self, starts: Positions, goals: Positions) -> list[Plan | PlanningError]:
        """A plan or an error for each start and its goal, in their order, on all cores."""
        return [result_of(outcome) for outcome in self._native.batch(starts, goals)]

    def matrix(self, places: Positions | None = None) -> Matrix:
        """The length and the duration of the way between every two places, or else the site's, on all cores."""
        if places is None and not self._places:
            raise ValueError("places is needed, since the planner has no site with places")
        if places is None:
            places = self._places
        elif isinstance(places, Iterator):
            places = list(places)
        entries = self._native.matrix(places)
        side = round(len(entries) ** 0.5)
        table = np.array(entries, dtype=object).reshape(side, side, 3)
        return Matrix(
            status=table[..., 0].astype(np.str_),
            length=table[..., 1].astype(np.float64),
            duration=table[..., 2].astype(np.float64),
            names=tuple(place if isinstance(place, str) else str(index) for index, place in enumerate(places)),
        )

    def traffic(
        self,
        starts: Positions,
        goals: Positions,
        *,
        ids: Sequence[str] | None = None,
        radii: Numbers | None = None,
        speeds: Numbers | None = None,
    ) -> Traffic:
        """Paths for a fleet, with holds that alone keep its robots apart and never jam.

        The robots are "0", "1" and so on, with the planner's size and speed, unless the keywords
        give a value for each. No radius makes a robot smaller than the planner's footprint.
        """
        if np.isscalar(starts) or not isinstance(starts, Sized) or len(starts) == 0:
            raise ValueError(f"starts is {starts!r}, but must hold a position for each robot")
        for keyword, values in {"ids": ids, "radii": radii, "speeds": speeds}.items():
            if values is not None and np.shape(values) != (len(starts),):
                raise ValueError(f"{keyword} has the shape {np.shape(values)}, but there are {len(starts)} robots")
        names = [str(name) for name in (range(len(starts)) if ids is None else ids)]
        own = {option: values for option, values in {"radius": radii, "speed": speeds}.items() if values is not None}
        robots = [(name, {option: own[option][index] for option in own}) for index, name in enumerate(names)]
        return Traffic(self._native.traffic(starts, goals, robots), names)

    def shift(self, jobs: str | PathLike[str], robots: int | Sequence[int], report: File = None) -> list[Report]:
        """Simulates fleets of these sizes on a file of jobs, as `wideberth shift` does. `report` names an HTML file."""
        sizes = [robots] if isinstance(robots, int) else list(robots)
        if any(size < 1 for size in sizes):
            raise ValueError(f"robots is {robots!r}, but a fleet has at least one")
        shifts = self._native.shift(jobs, sizes)
        if report is not None:
            shifts.save_report(report)
        return [Report(*record, partial(shifts.svg, index)) for index, record in enumerate(shifts.records())]

    def cover(
        self,
        start: Position,
        tool_width: float,
        *,
        end: Position | None = None,
        tool_offset: Numbers | None = None,
        overlap: float = 0.0,
        area: Positions | str | None = None,
        angle: float | None = None,
        border_passes: int | None = None,
        done: File = None,
        write_done: File = None,
    ) -> Report:
        """A path on which a tool passes over a whole floor, as `wideberth cover` plans it. Look at its `status`."""
        numbers = {
            "tool_width": tool_width,
            "tool_offset": tool_offset,
            "overlap": overlap,
            "area": area,
            "angle": angle,
        }
        options = {name: np.asarray(value).tolist() for name, value in numbers.items()}
        options |= {"border_passes": border_passes, "done": None if done is None else os.fspath(done)}
        task = self._native.cover(start, end, json.dumps(options, allow_nan=False))
        if write_done is not None:
            task.write_done(write_done)
        return Report(*task.record(), task.svg)

    def tour(self, places: Positions, *, closed: bool = True) -> Report:
        """The quickest `order` of some places from the first, with its path, as `wideberth tour` finds it."""
        names = [place if isinstance(place, str) else str(index) for index, place in enumerate(places)]
        task = self._native.tour(places, names, not closed)
        return Report(*task.record(), task.svg)

    def check_lanes(self, graph: str | PathLike[str], *, level: str | None = None, fleet: str | None = None) -> Report:
        """The `findings` on a graph of lanes, as `wideberth lanes check` has them."""
        task = self._native.check_lanes(graph, level, fleet)
        return Report(*task.record(), task.svg)

    def inspect(self, start: Position | None = None, most: int = 5) -> Report:
        """What the robot can reach, its tightest passages and likely mistakes, as `wideberth inspect` finds them."""
        fields, text, _ = self._native.inspect(start, most, False, None)
        return Report(fields, text, lambda crop: self._native.inspect(start, most, True, crop)[2])

    def check(self, path: Positions | Plan) -> Report:
        """Whether any planner's path is `safe` and `drivable`, as `wideberth check` finds it."""
        poses = path.path if isinstance(path, Plan) else path
        fields, text, _ = self._native.check(poses, False, None)
        return Report(fields, text, lambda crop: self._native.check(poses, True, crop)[2])

    def prepare(self) -> None:
        """Takes the memory of the searches now, so that the first plan is as quick as the later ones."""
        self._native.prepare()

    def picture(self, crop: Crop = None) -> Picture:
        """The map as this robot sees it, with its zones and places."""
        return Picture(self._native.svg(crop))
