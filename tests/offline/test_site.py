"""A site file in place of a map, and what the user is told of it."""

import math
import xml.etree.ElementTree as xml

import pytest
import yaml

SITE = "samples/site.yaml"
WALLS = "version: 1\nresolution: 0.5\nascii: |\n" + "".join(
    f"  {row}\n" for row in ["#############", *["#.....#.....#"] * 2, "#...........#", *["#.....#.....#"] * 2, "#" * 13]
)


def places(cli):
    return yaml.safe_load((cli.folder / SITE).read_text())["places"]


def is_straight_at(place, path):
    """Whether the path begins with the place's whole approach."""
    x, y, yaw = place["at"]
    out = 1 if place.get("backwards") else -1
    for pose in path:
        along = out * ((pose[0] - x) * math.cos(yaw) + (pose[1] - y) * math.sin(yaw))
        aside = (pose[1] - y) * math.cos(yaw) - (pose[0] - x) * math.sin(yaw)
        if abs(aside) > 1e-6 or abs(math.remainder(pose[2] - yaw, math.tau)) > 1e-6:
            return False
        if along > place["approach"] - 1e-6:
            return True
    return False


def test_every_way_in_keeps_the_approaches_and_agrees_on_the_length(cli):
    trips = [("bay 1", "dock 1"), ("dock 1", "packing"), ("packing", "bay 2")]
    cli.write("trips.csv", "id,start,goal\n" + "".join(f"{start},{start},{goal}\n" for start, goal in trips))
    lengths = {(cell["from"], cell["to"]): cell["length"] for cell in cli.json("matrix", SITE)}
    assert len(lengths) == 14 * 13
    alone = [cli.json("plan", SITE, "--start", start, "--goal", goal)[0] for start, goal in trips]
    for results in (alone, cli.json("batch", SITE, "trips.csv"), cli.json("traffic", SITE, "trips.csv")):
        for (start, goal), result in zip(trips, results, strict=True):
            assert is_straight_at(places(cli)[start], result["path"])
            assert is_straight_at(places(cli)[goal], result["path"][::-1])
    assert [result["length"] for result in alone] == [lengths[trip] for trip in trips]
    cli("check", SITE, cli.write("path.json", cli("plan", SITE, "--start=dock 1", "--goal=office", "--json").stdout))


def test_a_site_without_cases_tests_every_trip(cli):
    assert "182 passed, 0 failed" in cli("test", SITE).stdout


def test_a_further_robot_is_chosen_by_its_name_and_flags_win(cli):
    trip = ("plan", SITE, "--start", "office", "--goal", "20,10")
    (own,), (other,) = cli.json(*trip), cli.json(*trip, "--robot", "sweeper")
    assert other["duration"] == pytest.approx(other["length"] / 0.6) and own["min_clearance"] < other["min_clearance"]
    assert cli.json(*trip, "--robot", "sweeper", "--speed", 0.3)[0]["duration"] == pytest.approx(other["length"] / 0.3)
    assert "did you mean `sweeper`" in cli.error(*trip, "--robot", "sweper")
    assert "did you mean `office`" in cli.error("plan", SITE, "--start", "ofice", "--goal", "1,1")


@pytest.mark.parametrize(
    "entry, cause",
    [
        ("a: {at: [1, 1], approach: 1}", "line 12: the place `a`: an approach needs a yaw"),
        ("a: {at: [1, 1, 0], aproach: 1}", "did you mean `approach`"),
        ("a: [1, 1, 90]", "degrees"),
        ("a: [1, 1]\n  a: [2, 2]", "the key `a` is there twice"),
    ],
)
def test_a_bad_place_is_named(cli, entry, cause):
    assert cause in cli.error("inspect", cli.write("site.yaml", f"{WALLS}places:\n  {entry}\n"))


def test_a_blocked_approach_and_a_failed_cell_give_their_cause_and_place(cli):
    cli.write("site.yaml", WALLS + "places: {west: [1.5, 1.75], east: {at: [4, 2.5, 0], approach: 1.5}}\n")
    (failure,) = cli.json("plan", "site.yaml", "--start", "west", "--goal", "east", code=1)
    assert (failure["cause"], failure["place"]) == ("approach", "east")
    assert cli.json("matrix", "site.yaml", code=1)[0]["message"] == failure["message"]
    assert f"west -> east: {failure['message']}" in cli("matrix", "site.yaml", code=1).stderr
    assert [fault["place"] for fault in cli.json("inspect", "site.yaml")[0]["places"]] == ["east"]


def test_a_case_that_comes_too_near_says_where(cli):
    cli.write("site.yaml", WALLS + "cases: [{from: [1.5, 1.75], to: [5, 1.75], min_clearance: 0.4}]\n")
    (result,) = cli.json("test", "site.yaml", code=1)
    assert 3 <= result["at"][0] <= 3.5 and " at (3." in result["faults"][0]
    assert "too near" in (cli.folder / "wideberth-report/index.html").read_text()


def test_inspect_says_what_shuts_a_room_off(cli):
    (found,) = cli.json("inspect", "config/maps/office.yaml")
    assert found["unreachable"][0]["shut_off"]["cause"] == "goal_walled_in"
    assert found["unreachable"][1]["shut_off"]["width"] == pytest.approx(0.4)


def test_a_picture_has_axes_in_metres_and_can_be_cropped(cli):
    def texts(*flags):
        cli("plan", SITE, "--start", "dock 1", "--goal", "dock 2", "--picture", "a.svg", *flags)
        return {text.strip() for text in xml.parse(cli.folder / "a.svg").getroot().itertext()}

    assert {"4", "10", "20", "shelf 1"} <= texts()
    assert {"21", "23"} <= (cropped := texts("--crop", "20,2,24,7")) and not {"10", "shelf 1"} & cropped
    assert "covers no part of the map" in cli.error("inspect", SITE, "--crop", "50,50,60,60")


def test_an_image_that_git_lfs_has_not_fetched_is_called_that(cli):
    cli.write("samples/warehouse.png", "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n")
    assert "git lfs" in cli.error("inspect", SITE).lower()
