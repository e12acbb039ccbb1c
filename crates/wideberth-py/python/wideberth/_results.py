from __future__ import annotations

import json
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._picture import Crop, Picture

_FIELDS_OF_SOME_FAILURES = ("at", "leg", "bottleneck", "obstacle", "nearest_usable", "fitting_yaw", "zone", "place")


def _picture(outcome: _native.Outcome | None, crop: Crop) -> Picture:
    if outcome is None:
        raise ValueError("a result that was pickled or copied has no map to draw")
    return Picture(outcome.svg(crop))


class Plan:
    """A path. Its attributes are the fields of the command line's JSON, and a notebook draws it."""

    status: str
    length: float
    duration: float
    min_clearance: float | None
    escape_poses: int
    cusps: int
    goal_moved: float
    crosses_unknown: bool
    cost: float
    grid_cost: float
    algorithm: str
    optimal: bool
    guaranteed: bool
    expanded: int
    zones: list[str]
    planning_ms: float

    def __init__(self, outcome: _native.Outcome) -> None:
        """Use `Planner.plan`."""
        self._outcome = outcome

    @cached_property
    def path(self) -> NDArray[np.float64]:
        """The x, y and yaw of each pose, as an N x 3 array."""
        return np.frombuffer(self._outcome.poses(), np.float64).reshape(-1, 3)

    @cached_property
    def _fields(self) -> dict[str, Any]:
        return dict(json.loads(self._outcome.json()))

    @cached_property
    def _summary(self) -> str:
        return self._outcome.summary()

    if not TYPE_CHECKING:
        # The fields are read only when one is asked for, which keeps a call cheap.
        def __getattr__(self, name: str) -> Any:
            if name.startswith("_") or name not in self._fields:
                raise AttributeError(f"a plan has no attribute {name!r}")
            return self._fields[name]

    def as_dict(self) -> dict[str, Any]:
        """What `wideberth plan --json` prints."""
        return {**self._fields, "path": self.path.tolist()}

    def picture(self, crop: Crop = None) -> Picture:
        """The map with the path on it."""
        return _picture(self._outcome, crop)

    def _repr_svg_(self) -> str | None:
        return self._outcome.svg(None) if self._outcome else None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._fields]

    def __getstate__(self) -> dict[str, Any]:
        return {"_outcome": None, "path": self.path, "_fields": self._fields, "_summary": self._summary}

    def __repr__(self) -> str:
        return f"<Plan {self._summary}>"


class PlanningError(Exception):
    """There is no path. Its attributes are the fields of the command line's JSON, or None where that has none."""

    status: str
    cause: str
    message: str
    at: list[float] | None
    leg: int | None
    bottleneck: dict[str, Any] | None
    obstacle: dict[str, Any] | None
    nearest_usable: list[float] | None
    fitting_yaw: float | None
    zone: str | None
    place: str | None
    in_the_way: list[str]
    planning_ms: float

    def __init__(self, fields: dict[str, Any], outcome: _native.Outcome | None = None) -> None:
        super().__init__(f"{fields['status']}: {fields['message']}")
        vars(self).update(dict.fromkeys(_FIELDS_OF_SOME_FAILURES), in_the_way=[])
        vars(self).update(fields)
        self._fields = fields
        self._outcome = outcome

    def as_dict(self) -> dict[str, Any]:
        """What `wideberth plan --json` prints."""
        return dict(self._fields)

    def picture(self, crop: Crop = None) -> Picture:
        """The map with the place at fault marked, and the explanation."""
        return _picture(self._outcome, crop)

    def __reduce__(self) -> tuple[type[PlanningError], tuple[dict[str, Any]]]:
        return PlanningError, (self._fields,)


def result_of(outcome: _native.Outcome) -> Plan | PlanningError:
    return Plan(outcome) if outcome.is_ok else PlanningError(json.loads(outcome.json()), outcome)
