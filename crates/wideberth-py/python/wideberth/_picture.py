from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import TypeAlias

from . import _native

Crop: TypeAlias = Sequence[float] | None
"""Two opposite corners of what a picture shows, as (x0, y0, x1, y1)."""


@dataclass(frozen=True)
class Picture:
    """A drawing, which a notebook shows. `svg` is the document."""

    svg: str = field(repr=False)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes it as PNG or SVG, by the name's ending."""
        _native.save_picture(self.svg, path)

    def _repr_svg_(self) -> str:
        return self.svg
