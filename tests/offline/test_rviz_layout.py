"""The view that the launch file gives RViz."""

import math
import runpy

import pytest
import yaml
from PIL import Image


@pytest.mark.parametrize(
    "yaw, view", [(0, {"X": 40, "Y": 5, "Scale": 10}), (math.pi / 2, {"X": -35, "Y": 30, "Scale": 7.5})]
)
def test_the_view_holds_the_whole_map(cli, yaw, view):
    Image.new("L", (1000, 500)).save(cli.folder / "hall.pgm")
    cli.write("hall.yaml", yaml.safe_dump({"image": "hall.pgm", "resolution": 0.1, "origin": [-10, -20, yaw]}))
    fitted = runpy.run_path(cli.root / "launch/rviz_layout.py")["fitted"]
    for name in ("wideberth", "fleet"):
        layout = fitted(cli.root / f"config/{name}.rviz", cli.folder / "hall.yaml")
        current = layout["Visualization Manager"]["Views"]["Current"]
        assert {key: current[key] for key in view} == pytest.approx(view)
        assert "rviz_common/Views" in [panel["Class"] for panel in layout["Panels"]]
