"""What users stored with a release still opens, and the flags and JSON fields that they rely on are still there.

Each folder of `tests/released` holds one release's files, and in `interface.json` what its command line offered and
answered. Neither is ever edited.
"""

import json
import re
import shutil
from pathlib import Path

import pytest

RELEASES = sorted((Path(__file__).resolve().parents[1] / "released").iterdir())


def fields(value, prefix=""):
    """The name and type of each field, at every depth. Null fits any type."""
    if isinstance(value, list):
        return {field for item in value for field in fields(item, prefix)}
    if isinstance(value, dict):
        return {field for key, inner in value.items() for field in fields(inner, f"{prefix}.{key}")} | {prefix}
    kind = {bool: "flag", str: "text", int: "number", float: "number"}.get(type(value))
    return {prefix, f"{prefix}: {kind}"} if kind else {prefix}


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def interface(cli, request):
    for name in ("config", "samples"):
        shutil.rmtree(cli.folder / name)
    shutil.copytree(request.param, cli.folder, dirs_exist_ok=True)
    return json.loads((request.param / "interface.json").read_text())


def test_every_flag_is_still_there(cli, interface):
    for command, flags in interface["flags"].items():
        assert set(flags) <= set(re.findall(r"--[\w-]+", cli(command, "--help").stdout)), command


def test_stored_files_open_and_every_field_is_still_there(cli, interface):
    for run in interface["runs"]:
        done = cli(*run["arguments"].split(), code=run["code"])
        assert "ignored" not in done.stderr
        records = [json.loads(line) for line in done.stdout.splitlines() if "--json" in run["arguments"]]
        assert set(run["fields"]) <= fields(records), run["arguments"]
