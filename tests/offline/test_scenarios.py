"""`wideberth test`: each expectation fails when it should, and the reports say so."""

import xml.etree.ElementTree as xml

import pytest

ROOM = """\
version: 1
resolution: 0.5
ascii: |
  ............
  ............
  .....#......
  .....#......
  .....#......
places: {west: [1, 0.75], east: [5, 0.75], wall: [2.75, 0.75], north: [3, 2]}
cases:
"""
ACROSS = "from: west, to: east"


def scenario(cli, *cases, head=ROOM):
    return cli.write("suite/room.yaml", head + "".join(f"  - {{{case}}}\n" for case in cases))


@pytest.mark.parametrize(
    "holds, fails, fault",
    [
        ("max_length: 6", "max_length: 4", "over max_length 4"),
        ("min_length: 4", "min_length: 6", "under min_length 6"),
        ("min_clearance: 0.22", "min_clearance: 0.6", "under min_clearance 0.6"),
        ("max_turning: 4", "max_turning: 0.5", "over max_turning 0.5"),
        ("through: [[2.5, 1.5, 3, 2.5]]", "through: [[0, 2.4, 1, 2.5]]", "does not go through"),
        ("avoid: [[0, 2.4, 1, 2.5]]", "avoid: [[2.7, 1.5, 2.701, 2.5]]", "does not avoid"),
        ("expect: ok", "expect: no_path", "expected no_path, but got a path"),
        ("add_obstacles: [[0, 2, 1, 2.5]]", "add_obstacles: [[2.5, 1.5, 3, 2.5]]", "expected a path, but got no_path"),
        ("robot: {radius: 0.45}", "robot: {radius: 0.6}", "the widest way through is 1.00 m"),
        ("via: [north]", "via: [wall]", "leg 1"),
        ("max_length: 4.1, remove_obstacles: [[2.5, 0, 3, 1.5]]", "max_length: 4.1", "over max_length"),
        ("via: [wall], expect: goal_blocked", "via: [wall], expect: no_path", "but got goal_blocked"),
        (
            "via: [wall], expect: goal_blocked, cause: obstacle",
            "via: [wall], expect: goal_blocked, cause: keep_out",
            "cause",
        ),
    ],
)
def test_each_expectation_can_fail(cli, holds, fails, fault):
    scenario(cli, f"name: good, {ACROSS}, {holds}", f"name: bad, {ACROSS}, {fails}")
    output = cli("test", "suite", code=1).stdout
    assert "ok     good" in output and "FAILED bad (suite/room.yaml, line 12)" in output and fault in output
    assert (cli.folder / "wideberth-report/failure-1.png").exists()


@pytest.mark.parametrize(
    "case, cause",
    [
        (f"{ACROSS}, max_lenght: 3", "line 11: unknown key `max_lenght`; did you mean `max_length`?"),
        ("from: west, to: eats", "line 11: in the case `west -> eats`, there is no place `eats`; did you mean `east`?"),
        (f"{ACROSS}, robot: {{radius: -1}}", "line 11: radius is -1"),
        (f"{ACROSS}, max_length: .nan", "line 11"),
        (f"{ACROSS}, avoid: [[50, 50, 51, 51]]", "covers no cell"),
        (f"{ACROSS}, expect: no_path, max_length: 3", "has no path to bound"),
        (f"{ACROSS}, max_length: '3'", "line 11: expected a number such as 0.25, without quotes"),
        (f"{ACROSS}, avoid: [0, 0, 1, 1]", "line 11: expected a list"),
        (f"{ACROSS}, max_length:\u00a03", "the line holds a no-break space"),
        ("from: west", "needs `from` and `to`"),
    ],
)
def test_a_bad_case_is_an_error(cli, case, cause):
    assert cause in cli.error("test", scenario(cli, case))


def test_a_run_without_a_case_fails_and_a_newer_format_is_named(cli):
    assert "no case" in cli.error("test", "config/maps")
    assert "no case" in cli.error("test", scenario(cli))
    assert "no case" in cli.error("test", scenario(cli, ACROSS), "--filter", "nothing")
    assert "version 2" in cli.error("test", scenario(cli, "novel: 1", head=ROOM.replace("version: 1", "version: 2")))


def test_all_pairs_and_a_file_from_windows(cli):
    file = cli.folder / scenario(cli, "all_pairs: [west, east, north]")
    file.write_bytes(file.read_text().replace("\n", "\r\n").encode("utf-16"))
    assert "6 passed, 0 failed" in cli("test", file).stdout


def test_a_baseline_fails_only_where_a_route_got_worse(cli):
    opened = ROOM.replace("#", ".")
    cli("test", scenario(cli, ACROSS), "--record")
    cli("test", scenario(cli, ACROSS, head=opened))
    output = cli("test", scenario(cli, ACROSS, head="baseline_tolerance: {shift: 0.25}\n" + opened), code=1).stdout
    assert "the path moved" in output and "the length changed" not in output


def test_a_baseline_catches_a_loss_past_its_tolerance(cli):
    cli("test", scenario(cli, ACROSS, head=ROOM.replace("#", ".")), "--record")
    baseline = cli.folder / "suite/room.baseline.json"
    recorded = baseline.read_text()
    cli("test", "suite")
    output = cli("test", scenario(cli, ACROSS), code=1).stdout
    assert "the length changed" in output and "the path moved" not in output
    page = (cli.folder / "wideberth-report/index.html").read_text()
    assert 'stroke="#e87d0a"' in page and 'stroke="#1565d8"' in page
    cli("test", scenario(cli, ACROSS, head="baseline_tolerance: {length: 0.5, clearance: 1, shift: 2}\n" + ROOM))
    assert not (cli.folder / "wideberth-report/failure-1.png").exists()
    assert "does not hold this case" in cli("test", scenario(cli, ACROSS, "from: west, to: north"), code=1).stdout
    cli("test", scenario(cli, f"{ACROSS}, max_length: 1"), "--record", code=1)
    assert baseline.read_text() == recorded
    baseline.write_text(recorded[:40])
    assert "room.baseline.json, line 2: is not a baseline" in cli.error("test", "suite")


def test_the_reports_keep_a_name_as_text(cli, browse):
    name = "</svg><script>throw 1</script> & <b>é"
    cli("test", scenario(cli, f"name: '{name}', {ACROSS}, max_length: 1", ACROSS), "--report", "out", code=1)
    cases = xml.parse(cli.folder / "out/junit.xml").findall(".//testcase")
    assert [(case.get("name"), len(case.findall("failure"))) for case in cases] == [(name, 1), ("west -> east", 0)]
    page = browse(cli.folder / "out/index.html")
    assert page.inner_text("h1") == "1 passed, 1 failed" and page.inner_text("h2") == name
    assert page.locator("section > svg").bounding_box()["width"] > 500 and page.locator("tr:visible").count() == 2
    page.click("summary")
    assert page.locator("tr:visible").count() == 0


def test_the_report_opens_with_the_whole_site(cli, browse):
    cli("test", scenario(cli, ACROSS, "from: west, to: north", head=ROOM.replace("#", ".")), "--record")
    changed = ROOM.replace("north: [3, 2]", "north: [30, 2]")
    cli("test", scenario(cli, ACROSS, "from: west, to: north", head=changed), code=1)
    page = browse(cli.folder / "wideberth-report/index.html")
    site = page.locator("figure > svg")
    assert (
        site.bounding_box()["width"] > 500 and site.bounding_box()["y"] < page.locator("h2").first.bounding_box()["y"]
    )
    assert {"west", "east", "wall"} <= {text.strip() for text in site.locator("text").all_text_contents()}
    old, new = (site.locator(f"polyline[stroke='{colour}']").count() for colour in ("#e87d0a", "#d62828"))
    assert (old, new, site.locator("circle[stroke='#d62828']").count()) == (2, 1, 1)


def test_json_has_one_object_for_each_case(cli):
    file = scenario(cli, ACROSS, "name: shut, from: west, to: wall")
    good, bad = cli.json("test", file, code=1)
    assert (good["name"], good["passed"], good["status"], good["file"]) == ("west -> east", True, "ok", file)
    assert (bad["line"], bad["passed"], bad["cause"], bad["at"]) == (12, False, "obstacle", [2.75, 0.75])
    assert good["length"] > 4 and "expected a path" in bad["faults"][0]
