from __future__ import annotations

import json
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from os import PathLike
from types import MappingProxyType
from typing import Any, Literal

import numpy as np

from . import _native
from ._map import Map


@dataclass(frozen=True)
class Place:
    """A place of a site. `at` is (x, y) or (x, y, yaw), and `approach` the metres of its straight way in."""

    at: tuple[float, ...]
    approach: float | None = None
    backwards: bool = False
    parking: bool = False


@dataclass(frozen=True)
class Zone:
    """A rule for a part of the floor. `one_way` needs a `heading`, `slow` a `speed`, and the last two a `cost`."""

    name: str
    kind: Literal["keep_out", "one_way", "slow", "avoid", "prefer"]
    polygon: Sequence[Sequence[float]]
    heading: float | None = None
    speed: float | None = None
    cost: float | None = None


class Site:
    """A site file: its `map`, its `places` by their names, its `zones`, and the names of its further `robots`."""

    def __init__(self, native: _native.Site, floor: Map) -> None:
        """Use `Site.load`."""
        self._native = native
        self.map = floor
        contents = json.loads(native.json())
        places = {name: _place(entry) for name, entry in contents["places"]}
        self.places: Mapping[str, Place] = MappingProxyType(places)
        self.zones = tuple(Zone(**entry) for entry in contents["zones"])
        self.robots: tuple[str, ...] = tuple(contents["robots"])

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Site:
        """Reads a site file, and the map and the zones that it names."""
        native, floor = _native.Site.load(path)
        for warning in floor.warnings():
            warnings.warn(warning, stacklevel=2)
        return cls(native, Map(floor))

    def __repr__(self) -> str:
        return f"<Site with {len(self.places)} places and {len(self.zones)} zones>"


def _place(entry: Any) -> Place:
    keys = entry if isinstance(entry, dict) else {"at": entry}
    return Place(**{**keys, "at": tuple(keys["at"])})


def zone_file_text(zones: Iterable[Zone]) -> str:
    """The zones as their file would have them, so that one reader checks both."""
    entries = list(zones) if isinstance(zones, Iterable) else [None]
    if not all(isinstance(zone, Zone) for zone in entries):
        raise ValueError(f"zones is a {type(zones).__name__}, but must be the name of a file or a list of Zone")
    listed = [asdict(zone) for zone in entries if zone]
    return json.dumps(
        {"version": 1, "zones": listed}, ensure_ascii=False, default=lambda it: np.asarray(it, float).tolist()
    )
