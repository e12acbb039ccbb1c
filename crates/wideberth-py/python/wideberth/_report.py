from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from ._picture import Crop, Picture


class Report:
    """What a command finds. Its attributes are the fields of that command's JSON, and it prints as the command does."""

    def __init__(self, fields: str, text: str, draw: Callable[[Crop], str | None]) -> None:
        self._fields: dict[str, Any] = json.loads(fields)
        self._text = text
        self._draw = draw

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._fields:
            raise AttributeError(f"this report has no attribute {name!r}")
        return self._fields[name]

    def as_dict(self) -> dict[str, Any]:
        """What the command prints with `--json`."""
        return dict(self._fields)

    def picture(self, crop: Crop = None) -> Picture:
        """What the command draws with `--picture`."""
        return Picture(self._draw(crop) or "")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._fields]

    def __repr__(self) -> str:
        return self._text
