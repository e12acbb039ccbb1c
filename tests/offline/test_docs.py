"""The manual's offline commands run, its links lead somewhere, and it names every flag."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def without_times(text):
    return re.sub(r"[\d.]+ ms|\"planning_ms\":[\d.e-]+| +\d+\.\d\d(?=  (yes|no))", "", text)


def is_shown(shown, output):
    """Whether `shown` is the whole of `output`. A "…" stands for the rest of its line, or alone for some lines."""
    pattern = ""
    for line in without_times(shown).rstrip().splitlines():
        pattern += r"(?:.*\n)+" if line == "…" else re.escape(line.rstrip()).replace("…", ".+") + r" *\n"
    return re.fullmatch(pattern, without_times(output).rstrip() + "\n") is not None


def test_an_ellipsis_stands_only_for_what_was_left_out():
    assert is_shown("one\n…\nfo…\n", "one\ntwo\nthree\nfour\n")
    for output in ("one\nfour\n", "four\ntwo\none\n", "one\ntwo\nfour\nfive\n"):
        assert not is_shown("one\n…\nfo…\n", output)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page(cli, page):
    """In a `console` block, what follows a command must be its output."""
    text = page.read_text()
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", text):
        linked = page.parent / (target or page.name)
        assert linked.exists() and (not anchor or anchor in anchors(linked)), (target, anchor)
    for name, contents in re.findall(r"```yaml\n# (\S+\.yaml)\n(.*?)```", text, re.S):
        cli.write(name, contents)
    for block in re.findall(r"```console\n(.*?)```", text, re.S):
        for command, shown in re.findall(r"^\$ wideberth (.*)\n((?:[^$].*\n|\n)*)", block, re.M):
            command, _, saved = command.partition(" > ")
            output = cli(*shlex.split(command, comments=True), code=int("# exits with 1" in command)).stdout
            if saved:
                cli.write(saved, output)
            assert not shown.strip() or is_shown(shown, output), output


def test_every_command_has_an_example_and_every_flag_is_in_the_manual(cli):
    manual = "".join(page.read_text() for page in PAGES)
    manual += " ".join("--" + name.replace("_", "-") for name in re.findall(r"^\| `(\w+)` \|", manual, re.M))
    commands = re.findall(r"^  (\w+)  ", cli("--help").stdout.split("Options:")[0], re.M)
    assert len(commands) > 10
    for command in set(commands) - {"help"}:
        usage = cli(command, "--help").stdout
        assert f"  wideberth {command} " in usage and f"wideberth {command}" in manual
        assert not [flag for flag in re.findall(r"^ +(--[\w-]+)", usage, re.M) if not re.search(flag + r"\b", manual)]
