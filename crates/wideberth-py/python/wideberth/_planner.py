import warnings
from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass
from os import PathLike
from types import MappingProxyType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._map import Map
from ._picture import Picture
from ._results import Plan, PlanningError, result_of
from ._traffic import Traffic

File: TypeAlias = str | PathLike[str] | None
Numbers: TypeAlias = Sequence[float] | NDArray[Any]
Positions: TypeAlias = Sequence[Numbers] | NDArray[Any]

OPTIONS: Mapping[str, str] = MappingProxyType(dict(_native.options()))
"""Each keyword of `Planner` that sets an option, and what it does."""


@dataclass(frozen=True, eq=False)
class Matrix:
    """The trips between N places, as N x N arrays indexed [from, to].

    Where there is no path, `length` and `duration` are infinite. The diagonal is "ok" and 0.
    """

    status: NDArray[np.str_]
    length: NDArray[np.float64]
    duration: NDArray[np.float64]


class Planner:
    """A map made ready for one robot. Threads may share it: it plans without the GIL.

    A position is (x, y) in metres, or (x, y, yaw) where the heading matters.
    """

    def __init__(
        self,
        site: Map,
        *,
        zones: File = None,
        keep_out: File = None,
        cost_mask: File = None,
        params: File = None,
        **options: object,
    ) -> None:
        """Takes any option of `OPTIONS`, such as `radius`, `footprint` or `turning_radius`.

        `zones` is a zone file, and the two masks are map files. `params` is a parameter file, the
        node's or Nav2's, which the options override.
        """
        if not isinstance(site, Map):
            raise ValueError(f"site is a {type(site).__name__}; make a map with Map.load or Map.from_array")
        files = {"params": params, "zones": zones, "keep_out": keep_out, "cost_mask": cost_mask}
        for name, file in files.items():
            if not isinstance(file, str | PathLike | None):
                raise ValueError(f"{name} is a {type(file).__name__}, but must be the name of a file")
        self._native = _native.Planner(site._native, options, list(files.values()))
        for warning in self._native.warnings:
            warnings.warn(warning, stacklevel=2)

    def plan(self, start: Numbers, goal: Numbers, via: Positions = ()) -> Plan:
        """The best path through the waypoints `via`, or a `PlanningError` that says why there is none."""
        result = result_of(self._native.plan(start, goal, via))
        if isinstance(result, PlanningError):
            raise result
        return result

    def batch(self, starts: Positions, goals: Positions) -> list[Plan | PlanningError]:
        """A plan or an error for each start and its goal, in their order, on all cores."""
        return [result_of(outcome) for outcome in self._native.batch(starts, goals)]

    def matrix(self, places: Positions) -> Matrix:
        """The length and the duration of the way between every two places, on all cores."""
        entries = self._native.matrix(places)
        side = round(len(entries) ** 0.5)
        table = np.array(entries, dtype=object).reshape(side, side, 3)
        return Matrix(
            status=table[..., 0].astype(np.str_),
            length=table[..., 1].astype(np.float64),
            duration=table[..., 2].astype(np.float64),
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

    def prepare(self) -> None:
        """Takes the memory of the searches now, so that the first plan is as quick as the later ones."""
        self._native.prepare()

    def picture(self) -> Picture:
        """The map as this robot sees it, with its zones."""
        return Picture(self._native.svg())
