"""Runs Cargo for colcon:  run_cargo.py CARGO TARGET_FOLDER "PACKAGE;..." [FLAG...]

colcon hides a build's output, but shows the progress in lines that look like those of Make. So this prints such lines.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from select_messages import select


def main() -> int:
    cargo, target, packages, *flags = sys.argv[1:]
    chosen = ["--locked", *(f"--package={package}" for package in packages.split(";"))]
    if "wideberth-ros" in packages:
        chosen.append("--features=wideberth-ros/ros2")
        # They are chosen at every build, so that one after Nav2 was installed or upgraded picks that up.
        os.environ["CMAKE_IDL_PACKAGES"] = select(Path(target) / "messages")

    network = [flag for flag in flags if flag in ("--offline", "--frozen")]
    command = [cargo, "tree", "--quiet", "--edges=no-dev", "--prefix=none", *chosen, *network]
    tree = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if tree.returncode:
        return tree.returncode
    total = len({tuple(line.split()[:2]) for line in tree.stdout.splitlines() if line})

    command = [cargo, "build", "--quiet", "--message-format=json-render-diagnostics", f"--target-dir={target}"]
    built: set[str] = set()
    with subprocess.Popen([*command, *chosen, *flags], stdout=subprocess.PIPE, text=True) as build:
        for message in map(json.loads, build.stdout or []):
            if message["reason"] == "compiler-artifact" and message["target"]["kind"] != ["custom-build"]:
                built.add(message["package_id"])
                print(f"[{min(99, 100 * len(built) // total):3}%] Built {message['target']['name']}", flush=True)
    return build.returncode


if __name__ == "__main__":
    sys.exit(main())
