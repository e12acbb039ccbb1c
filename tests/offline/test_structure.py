"""Imports run one way, among the crates and among the modules of each."""

import graphlib
import re
import subprocess
from pathlib import Path

import pytest

CRATES = Path(__file__).resolve().parents[2] / "crates"
ORDER = ["search", "core", "tasks", "nav2", "layers", "map", "settings", "site", "editor", "service", "ros"]
ITEM = r"^pub(?:\(\w+\))? (?:struct|enum|trait|type|const fn|const|static|async fn|fn) (\w+)"
CHOICE = r"^choice! \{\n(?: *///.*\n)* *(\w+) \{"


def imports(folder):
    """For each file, the files that define what it names through `crate::` or `super::`."""
    code = {file: re.sub(r"(?m)^\s*//.*\n", "", file.read_text()) for file in folder.rglob("*.rs")}
    homes = {}
    for file, text in code.items():
        for name in re.findall(ITEM, text, re.M) + re.findall(CHOICE, text, re.M):
            homes.setdefault(name, set()).add(file)
    graph = {}
    for file, text in code.items():
        text = re.sub(r"(?s)pub(\(\w+\))? use [^;]*;|#\[cfg\(test\)\]\nmod tests \{.*", "", text)
        graph[file] = set()
        for root, path in re.findall(r"\b(crate|super|self)::((?:\w+::)*(?:\{[^;]*\}|\w+))", text):
            words = re.findall(r"\w+", path)
            start = folder if root == "crate" else file.parent
            folders = [start, *(start / word for word in words)]
            graph[file] |= {other for other in code if other.stem in words and other.parent in folders}
            items = re.findall(r"\b\w+\b(?!::)", path)
            graph[file] |= {home for item in items if len(homes.get(item, ())) == 1 for home in homes[item]}
        graph[file] -= {file}
    return graph


@pytest.mark.parametrize("crate", sorted(CRATES.glob("wideberth-*")), ids=lambda crate: crate.name)
def test_no_two_modules_import_each_other(crate):
    source = crate / ("src/node" if crate.name == "wideberth-ros" else "src")
    files, modules = imports(source), {}
    assert any(files.values()) or crate.name == "wideberth-nav2"
    graphlib.TopologicalSorter(files).prepare()
    for file, used in files.items():
        own, *others = (each.relative_to(source).parts[0].removesuffix(".rs") for each in (file, *used))
        modules.setdefault(own, set()).update(set(others) - {own})
    graphlib.TopologicalSorter(modules).prepare()


@pytest.mark.parametrize("crate", sorted(CRATES.glob("wideberth-*")), ids=lambda crate: crate.name)
def test_a_crate_uses_only_those_above_it_and_none_uses_the_node(crate):
    name = crate.name.removeprefix("wideberth-")
    dependencies = (crate / "Cargo.toml").read_text().split("[dev-dependencies]")[0]
    used = set(re.findall(r"^wideberth-(\w+)", dependencies, re.MULTILINE))
    assert used <= set(ORDER[: ORDER.index(name) if name in ORDER else -1])


def test_the_c_library_needs_neither_the_service_nor_the_pictures():
    command = ["cargo", "tree", "--locked", "--package=wideberth-c", "--edges=normal", "--prefix=none"]
    used = {line.split()[0] for line in subprocess.check_output(command, cwd=CRATES, text=True).splitlines()}
    assert "wideberth-core" in used and not used & {"wideberth-service", "resvg", "svg", "r2r"}


def test_the_architecture_names_only_what_exists():
    files = [file for pattern in ("*.rs", "*.py", "*.toml", "*.hpp") for file in CRATES.rglob(pattern)]
    words = {word for file in files for word in re.findall(r"[\w-]+", file.read_text())}
    paths = [str(file) for file in (*files, *CRATES.parent.glob("tests/*/*"))]
    for name in re.findall(r"(?<!`)`([^`\n]+)`", (CRATES.parent / "docs/architecture.md").read_text()):
        assert any("/" + name in path for path in paths) or set(re.split("::| ", name)) <= words, name
