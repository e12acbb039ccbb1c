"""Fits an RViz layout to a map. It needs no ROS."""

import math
from pathlib import Path
from typing import Any

import yaml
from PIL import Image

# The pixels that the layouts' window leaves for the map.
ROOM = (1000, 750)


def fitted(layout: Path, map_file: Path) -> dict[str, Any]:
    """The layout, with its view centred on the whole of a map_server map."""
    # Only the image's header is read.
    Image.MAX_IMAGE_PIXELS = None
    description = yaml.safe_load(map_file.read_bytes())
    with Image.open(map_file.parent / description["image"]) as image:
        width, height = (cells * float(description["resolution"]) for cells in image.size)
    x, y, yaw = map(float, description["origin"])
    cos, sin = math.cos(yaw), math.sin(yaw)
    across, up = width * abs(cos) + height * abs(sin), width * abs(sin) + height * abs(cos)
    contents: dict[str, Any] = yaml.safe_load(layout.read_bytes())
    contents["Visualization Manager"]["Views"]["Current"] |= {
        "X": x + (width * cos - height * sin) / 2,
        "Y": y + (width * sin + height * cos) / 2,
        "Scale": min(ROOM[0] / across, ROOM[1] / up),
    }
    return contents
