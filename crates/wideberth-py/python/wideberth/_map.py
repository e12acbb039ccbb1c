from __future__ import annotations

import numbers
import warnings
from collections.abc import Sequence
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native


class Map:
    """An occupancy grid and its place in the world. It never changes.

    `shape` is (rows, columns), `resolution` the side of a cell in metres, and `origin` the
    (x, y, yaw) of the first cell's outer corner.
    """

    def __init__(self, native: _native.Map) -> None:
        """Use `Map.load` or `Map.from_array`."""
        if not isinstance(native, _native.Map):
            raise ValueError("make a map with Map.load or Map.from_array")
        self._native = native
        self.shape, self.resolution, self.origin = native.geometry()

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Map:
        """Reads map_server's YAML, a Moving AI `.map`, or ASCII art in a `.txt`."""
        native = _native.Map.load(path)
        for warning in native.warnings():
            warnings.warn(warning, stacklevel=2)
        return cls(native)

    @classmethod
    def from_array(cls, values: ArrayLike, resolution: float, origin: Sequence[float] = (0, 0, 0)) -> Map:
        """Copies a 2-D array of integers, with the rows of an OccupancyGrid: row 0 is at the origin.

        -1 is unknown, 0 is free, and 1 to 64 is terrain that costs more to cross. From 65 up a cell
        is a wall, unless the planner is given another `lethal_threshold`.
        The masked cells of a masked array are unknown.
        """
        cells = np.asarray(values)
        if cells.ndim != 2 or cells.size == 0:
            raise ValueError(f"values has the shape {cells.shape}, but must have rows and columns")
        if cells.dtype.kind not in "iu":
            raise ValueError(f"values has the dtype {cells.dtype}, but must hold integers, with 100 for an obstacle")
        if isinstance(values, np.ma.MaskedArray):
            cells = np.where(np.ma.getmaskarray(values), np.int8(-1), cells)
        least, most = int(cells.min()), int(cells.max())
        if least < -1 or most > 100:
            raise ValueError(f"values holds {least if least < -1 else most}, but must be from -1 to 100")
        if isinstance(resolution, bool) or not isinstance(resolution, numbers.Real):
            raise ValueError(f"resolution is {resolution!r}, but must be a number of metres")
        if most == 1:
            raise ValueError("values holds nothing above 1, which is all but free floor; give a wall the value 100")
        return cls(_native.Map.from_bytes(cells.astype(np.int8).tobytes(), cells.shape, resolution, origin))

    @property
    def values(self) -> NDArray[np.int8]:
        """A copy of the cells, as `from_array` takes them."""
        return np.frombuffer(self._native.values(), np.int8).reshape(self.shape)

    def __repr__(self) -> str:
        return f"<Map of {self.shape[1]} x {self.shape[0]} cells of {self.resolution:g} m>"
