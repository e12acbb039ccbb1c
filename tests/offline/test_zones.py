"""Zones and the matrix, as the command line has them."""

import csv
import io
import re
from xml.etree import ElementTree

import pytest

SITE = ("samples/warehouse.yaml", "--radius", "0.3")
ZONES = "samples/warehouse-zones.yaml"
PLACES = "samples/warehouse-places.csv"
SQUARE = "polygon: [[1, 1], [2, 1], [2, 2], [1, 2]]"


def zone_file(cli, *zones):
    return cli.write("z.yaml", "version: 1\nzones:\n" + "".join(f"  - {{{zone}}}\n" for zone in zones))


def test_reversing_an_aisle_fails_a_case_that_names_it(cli):
    cli("test", "samples/scenarios/warehouse.yaml")
    text = (cli.folder / ZONES).read_text()
    cli.write(ZONES, text.replace("aisle 3, kind: one_way, heading: 1.57", "aisle 3, kind: one_way, heading: -1.57"))
    cases = {case["name"]: case for case in cli.json("test", "samples/scenarios/warehouse.yaml", code=1)}
    slow, cause = cases["picks in aisle 3"]["faults"]
    assert "over max_duration 20" in slow and "against the one-way zone `aisle 3`" in cause


def test_a_folder_of_scenarios_may_hold_their_zones_and_a_misspelt_zone_is_refused(cli):
    (cli.folder / "samples/scenarios/rules.yaml").write_text((cli.folder / ZONES).read_text())
    cli("test", "samples/scenarios", "--filter", "picks")
    scenario = cli.folder / "samples/scenarios/warehouse.yaml"
    scenario.write_text(scenario.read_text().replace("avoid: [offices]", "avoid: [ofices]"))
    assert "there is no zone `ofices`; did you mean `offices`?" in cli.error("test", scenario)


def test_a_result_has_its_duration_and_zones_and_check_refuses_it_backwards(cli):
    trip = ("--start", "14.5,7", "--goal", "14.5,11", "--speed", "2")
    [plan] = cli.json("plan", *SITE, "--zones", ZONES, *trip)
    slow = 2 + 2 * 0.3  # The zone, and the robot's radius before and after it.
    assert plan["zones"] == ["crossing"] and plan["duration"] == pytest.approx((4 - slow) / 2 + slow / 0.3, abs=0.02)
    cli.write("up.csv", "x,y\n7.8,3\n7.8,9\n")
    cli.write("down.csv", "x,y\n7.8,9\n7.8,3\n")
    assert cli.json("check", *SITE, "up.csv", "--zones", ZONES)[0]["zones"] == ["aisle 3"]
    [verdict] = cli.json("check", *SITE, "down.csv", "--zones", ZONES, code=1)
    assert not verdict["safe"] and verdict["wrong_way"]["zone"] == "aisle 3"


def test_a_failure_names_the_keep_out_zone(cli):
    wall = zone_file(cli, "name: fence, kind: Keep-Out, polygon: [[13, 0], [13.01, 0], [13.01, 15], [13, 15]]")
    [failure] = cli.json("plan", *SITE, "--zones", wall, "--start", "22,1", "--goal", "1,1", code=1)
    assert (failure["cause"], failure["zone"]) == ("keep_out", "fence") and "zone `fence`" in failure["message"]


def test_inspect_warns_of_a_zone_off_the_map_and_of_a_trap(cli):
    doors = [
        "name: west door, kind: one_way, heading: 0, polygon: [[16.8, 12.8], [17.4, 12.8], [17.4, 14], [16.8, 14]]",
        "name: south door, kind: one_way, heading: 1.57, polygon: [[21.5, 7.8], [22.7, 7.8], [22.7, 8.4], [21.5, 8.4]]",
        "name: lost, kind: keep_out, polygon: [[100, 1], [102, 1], [102, 2]]",
    ]
    [found] = cli.json("inspect", *SITE, "--zones", zone_file(cli, *doors), "--start", "14,3")
    lost, trap = found["warnings"]
    assert "`lost` lies off the map" in lost
    assert re.search(r"around \(18\.\d+, 13\.\d+\) can be entered but not left; .* `\w+ door`", trap)
    assert not cli.json("inspect", *SITE, "--zones", ZONES)[0]["warnings"]


@pytest.mark.parametrize(
    "zone, cause",
    [
        (f"kind: oneway, {SQUARE}", "needs a `heading`"),
        (f"kind: one_way, heading: 90, {SQUARE}", "in radians"),
        (f"kind: keep_out, speed: 1, {SQUARE}", "takes no `speed`"),
        (f"kind: slow, speed: .nan, {SQUARE}", "speed is NaN"),
        (f"kind: slow, speed: fast, {SQUARE}", "expected a number"),
        (f"kind: prefer, cost: 2, {SQUARE}", "from 0.1 to 1"),
        (f"kind: avoyd, cost: 2, {SQUARE}", "did you mean `avoid`"),
        (f"kind: avoid, costs: 2, {SQUARE}", "did you mean `cost`"),
        ("kind: keep_out, polygon: [[0, 0], [1, 1], [1, 0], [0, 1]]", "crosses itself"),
        ("kind: keep_out, polygon: [[0, 0], [1, 1]]", "needs from 3 to 200"),
    ],
)
def test_a_bad_zone_is_named_with_its_file_line_and_cause(cli, zone, cause):
    zones = zone_file(cli, f"name: a, kind: keep_out, {SQUARE}", f"name: b, {zone}")
    message = cli.error("inspect", *SITE, "--zones", zones)
    assert "z.yaml, line 4: the zone `b`: " in message and cause in message


def test_a_matrix_holds_what_single_plans_give_whatever_way_its_files_were_saved(cli):
    clean = cli("matrix", *SITE, PLACES, "--zones", ZONES).stdout
    rows = list(csv.DictReader(io.StringIO(clean)))
    places = {
        row["id"]: f"{row['x']},{row['y']}" for row in csv.DictReader(io.StringIO((cli.folder / PLACES).read_text()))
    }
    assert [(row["from"], row["to"]) for row in rows] == [(a, b) for a in places for b in places if a != b]
    for row in rows[::3]:
        [plan] = cli.json("plan", *SITE, "--zones", ZONES, "--start", places[row["from"]], "--goal", places[row["to"]])
        assert [row["length"], row["duration"]] == [f"{plan['length']:.3f}", f"{plan['duration']:.3f}"]

    table = (cli.folder / PLACES).read_text().replace(",", ";").replace(".", ",").replace("id;x;y", "ID;X;Y")
    (cli.folder / "p.csv").write_bytes(f"Stations\n\n{table}\n;;\n".replace("\n", "\r\n").encode("utf-8-sig"))
    (cli.folder / "z.yaml").write_bytes((cli.folder / ZONES).read_text().replace("\n", "\r\n").encode("utf-16"))
    assert cli("matrix", *SITE, "p.csv", "--zones", "z.yaml", "--threads", "1").stdout == clean


def test_names_stay_text(cli):
    name = '<script>&"x"</script>'
    zones = zone_file(cli, f"name: '{name}', kind: avoid, cost: 2, {SQUARE}")
    cli("inspect", *SITE, "--zones", zones, "--picture", "p.svg")
    assert f"{name}, cost 2" in "".join(ElementTree.parse(cli.folder / "p.svg").getroot().itertext())
    cli.write("p.csv", 'id,x,y\n"=1+1",22,1\n"a,b",0.1,0.1\n')
    assert cli("matrix", *SITE, "p.csv", code=1).stdout.splitlines()[1] == '\'=1+1,"a,b",goal_blocked,,'
    assert "line 3: the id `a` is also on line 2" in cli.error(
        "matrix", *SITE, cli.write("p.csv", "id,x,y\na,1,1\na,2,2\n")
    )
