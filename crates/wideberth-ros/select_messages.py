"""Chooses the ROS types that r2r generates code for: those that the node names, and all that they need.

    export CMAKE_IDL_PACKAGES=$(python3 select_messages.py FOLDER)

Left alone, r2r generates every type that is sourced, which takes many minutes in a full ROS 2. A fixed list
breaks as soon as a type gains a dependency, so this follows the definitions that are installed. r2r reads only
the names of the files in the folders that it is given.
"""

import hashlib
import os
import re
import sys
from fnmatch import fnmatch
from pathlib import Path

# The types that r2r itself names, then the node's. One that is not installed is left out.
WANTED = {
    "action_msgs": ["*"],
    "rcl_interfaces": ["*"],
    "rosgraph_msgs": ["Clock"],
    "bond": ["Status"],
    "diagnostic_msgs": ["DiagnosticArray"],
    "geometry_msgs": ["PolygonStamped", "PoseWithCovarianceStamped"],
    "lifecycle_msgs": ["*"],
    "map_msgs": ["OccupancyGridUpdate"],
    "nav2_msgs": [
        "Clear*",
        "ComputePath*",
        "CostmapFilterInfo",
        "FollowPath",
        "GetCost",
        "GetCostmap",
        "IsPathValid",
        "NavigateToPose",
    ],
    "nav_msgs": ["GetPlan", "GridCells", "OccupancyGrid"],
    "opennav_coverage_msgs": ["ComputeCoveragePath"],
    "sensor_msgs": ["LaserScan", "PointCloud2"],
    "std_msgs": ["Empty"],
    "std_srvs": ["SetBool"],
    "tf2_msgs": ["TFMessage"],
    "visualization_msgs": ["MarkerArray"],
}


def definitions_of(package: str) -> dict[str, Path]:
    """A package's definitions by names such as `nav_msgs/msg/Path.idl`. An overlay hides what lies under it."""
    for variable in ("AMENT_PREFIX_PATH", "CMAKE_PREFIX_PATH"):
        for prefix in filter(None, os.environ.get(variable, "").split(os.pathsep)):
            share = Path(prefix) / "share"
            if files := list(share.glob(f"{package}/*/*.idl")):
                return {file.relative_to(share).as_posix(): file for file in files}
    return {}


def needed() -> dict[str, str]:
    """The text of each wanted definition, and of all that those include."""
    waiting = [
        name
        for package, patterns in WANTED.items()
        for name, file in definitions_of(package).items()
        if any(fnmatch(file.stem, pattern) for pattern in patterns)
    ]
    texts: dict[str, str] = {}
    while waiting:
        name = waiting.pop()
        file = definitions_of(name.split("/")[0]).get(name)
        if file is None:
            sys.exit(f"error: a sourced type needs {name}, which is not sourced")
        texts[name] = file.read_text(encoding="utf-8")
        waiting += [other for other in re.findall(r'^#include "(.+)"', texts[name], re.MULTILINE) if other not in texts]
    return texts


def select(parent: Path) -> str:
    """Makes the folders for r2r under `parent`, and gives their list."""
    texts = needed()
    # The folder's name changes with the definitions, which makes Cargo generate them again.
    fingerprint = hashlib.sha256(repr(sorted(texts.items())).encode()).hexdigest()[:16]
    folder = parent.resolve() / fingerprint
    for name in texts:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    packages = sorted({name.split("/")[0] for name in texts})
    return ":".join(str(folder / package / "cmake") for package in packages)


if __name__ == "__main__":
    print(select(Path(sys.argv[1])))
