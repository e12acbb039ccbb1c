"""`wideberth cover` and `wideberth tour`, and coverage in `check` and in scenarios."""

import json
import math

import pytest

OFFICE = "config/maps/office.yaml"
SITE = "samples/site.yaml"
TOOL = ("--radius", "0.25", "--tool-width", "0.5")


def test_check_measures_what_cover_says_and_its_mask_resumes_the_work(cli):
    (whole,) = cli.json("cover", OFFICE, "--start", "1.5,1.5", *TOOL)
    assert whole["covered_area"] > 0.985 * whole["coverable_area"] and whole["min_clearance"] >= 0.25
    assert whole["missed"][0]["cause"] == "too_narrow"
    (checked,) = cli.json("check", OFFICE, cli.write("whole.json", json.dumps(whole)), *TOOL)
    assert checked["covered_area"] == pytest.approx(whole["covered_area"], abs=0.05)

    half = whole["path"][: len(whole["path"]) // 2]
    cli("check", OFFICE, cli.write("half.json", json.dumps({"path": half})), *TOOL, "--write-done", "done.yaml")
    (rest,) = cli.json("cover", OFFICE, "--start", "1.5,1.5", *TOOL, "--done", "done.yaml")
    assert rest["covered_area"] > 0.99 * whole["covered_area"] and rest["length"] < 0.65 * whole["length"]


@pytest.mark.parametrize(
    "flags, words",
    [
        (("--tool-width", "-1"), "tool_width"),
        (("--tool-width", "0.5", "--overlap", "0.5"), "overlap"),
        (("--tool-width", "0.5", "--area", "[[90,90],[95,90],[95,95]]"), "holds no cell of the map"),
        (("--tool-width", "0.5", "--area", "[[1,1],[1.2,1],[1.2,1.2]]"), "fits nowhere in the area"),
        (("--tool-width", "0.5", "--area", "lawn"), "neither a zone nor corners"),
        (("--tool-width", "0.5", "--timeout", "0.000001"), "within the timeout"),
        (("--tool-width", "0.5", "--write-done", "done.pgm"), "two results"),
        ((), "--tool-width"),
    ],
)
def test_a_bad_tool_or_area_is_named(cli, flags, words):
    assert words in cli.error("cover", OFFICE, "--start", "1.5,1.5", *flags)


def test_a_scenario_holds_coverage_to_its_share(cli):
    case = (
        "{name: N, from: [1.5, 1.5], cover: {tool_width: 0.5, area: [[0, 0], [6, 0], [6, 6], [0, 6]]}, min_covered: S}"
    )
    cases = [case.replace("N", name).replace("S", share) for name, share in [("most", "0.97"), ("all", "1")]]
    cli.write("floor.yaml", f"version: 1\nmap: {OFFICE}\ncases: [{', '.join(cases)}]\n")
    told = cli("test", "floor.yaml", "--report", "out", code=1).stdout
    assert "ok     most" in told and "under min_covered 1" in told and (cli.folder / "out/failure-1.png").exists()


def test_a_tour_passes_every_place_and_names_the_leg_that_has_no_path(cli):
    (closed,) = cli.json("tour", SITE, "--start", "office")
    (opened,) = cli.json("tour", SITE, "--start", "office", "--open")
    assert closed["order"][0] == "office" and len(set(closed["order"])) == 14
    assert math.dist(closed["path"][-1][:2], (21, 12)) < 1e-6 and opened["duration"] < closed["duration"]
    told = cli("tour", OFFICE, cli.write("places.csv", "id,x,y\na,1.5,1.5\nshut,9.5,10\nb,21,13\n"), code=1).stdout
    assert "to `shut`: no_path" in told
