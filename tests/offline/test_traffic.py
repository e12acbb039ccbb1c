"""`wideberth traffic`, and groups of robots in scenarios."""

import pytest
from PIL import Image

SITE = ("samples/warehouse.yaml", "--zones", "samples/warehouse-zones.yaml")
ROBOTS = "samples/warehouse-robots.csv"
HEADER = "id,start_x,start_y,goal_x,goal_y,radius,speed\n"


def without_times(lines):
    return [{**line, "planning_ms": None} for line in lines]


def test_each_line_is_a_batchs_with_its_arrival_and_holds_at_any_thread_count(cli):
    lines = cli.json("traffic", *SITE, ROBOTS, "--threads", "1")
    assert set(lines[0]) == set(cli.json("batch", *SITE, ROBOTS)[0]) | {"arrival", "holds"}
    lengths = {line["id"]: line["length"] for line in lines}
    holds = [(line, hold) for line in lines for hold in line["holds"]]
    assert holds and all(hold["at"] < line["length"] for line, hold in holds)
    assert all(0 < hold["passed"] <= lengths[hold["robot"]] + 1e-9 for _, hold in holds)
    assert all(line["arrival"] >= line["duration"] - 1e-6 for line in lines)
    assert lines[0]["duration"] == pytest.approx(lines[0]["length"] / 1.4)

    table = (cli.folder / ROBOTS).read_text().replace(",", ";").replace(".", ",").replace("speed", "Speed (m/s)")
    saved = cli.write("saved.csv", "Fleet\n\n" + table.replace("\n", "\r\n"))
    assert without_times(cli.json("traffic", *SITE, saved, "--threads", "3")) == without_times(lines)


def test_a_robot_that_cannot_go_stays_and_is_named_to_the_one_that_it_blocks(cli):
    robots = cli.write("r.csv", HEADER + "stuck,5,6,17.5,5,0.4,1\nbehind,5,9,1,1,0.4,1\nfree,22,1,3,1,0.3,1\n")
    stuck, behind, free = cli.json("traffic", *SITE, robots, code=1)
    assert (stuck["status"], stuck["arrival"], stuck["holds"]) == ("goal_blocked", None, [])
    assert (behind["status"], behind["cause"], behind["in_the_way"]) == ("no_path", "traffic", ["stuck"])
    assert "`stuck`" in behind["message"] and free["status"] == "ok"


@pytest.mark.parametrize(
    "row, cause",
    [
        ("b,1.3,1,20,1,0.3,1", "its start overlaps that of `a`"),
        ("b,3,1,22.2,1,0.3,1", "its goal overlaps that of `a`"),
        ("a,3,1,20,1,0.3,1", "another robot has that name"),
        ("b,3,1,20,1,0.3,0", "speed is 0"),
        ("b,3,1,20,1,0.3,fast", "speed is `fast`"),
    ],
)
def test_a_bad_robot_is_refused_with_its_line(cli, row, cause):
    message = cli.error("traffic", *SITE, cli.write("r.csv", f"{HEADER}a,1,1,22,1,0.3,1\n{row}\n"))
    assert "r.csv, line 3: " in message and cause in message


def test_the_animation_moves(cli):
    cli("traffic", *SITE, cli.write("r.csv", HEADER + "<a>,1,1,22,1,0.3,1\n"), "--picture", "run.gif")
    with Image.open(cli.folder / "run.gif") as run:
        first = run.convert("RGB").tobytes()
        run.seek(50)
        assert run.convert("RGB").tobytes() != first


def test_a_group_that_arrives_too_late_fails_its_case(cli):
    scenario = cli.folder / "samples/scenarios/warehouse.yaml"
    [passed] = cli.json("test", scenario, "--filter", "three robots")
    scenario.write_text(scenario.read_text().replace("max_arrival: 45", f"max_arrival: {passed['arrival'] - 0.1}"))
    [failed] = cli.json("test", scenario, "--filter", "three robots", code=1)
    assert len(failed["faults"]) == 1 and "over max_arrival" in failed["faults"][0]
    assert (cli.folder / "wideberth-report/failure-1.png").exists()
