from dataclasses import dataclass, field
from os import PathLike

from . import _native


@dataclass(frozen=True)
class Picture:
    """A drawing, which a notebook shows. `svg` is the document."""

    svg: str = field(repr=False)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes it as PNG or SVG, by the name's ending."""
        _native.save_picture(self.svg, path)

    def _repr_svg_(self) -> str:
        return self.svg
