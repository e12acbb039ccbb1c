"""Sites in the installed wheel."""

import numpy as np
import pytest
from test_python import comparable
from wideberth import Map, Place, Planner, Site, Zone

SITE = "samples/site.yaml"


def test_a_site_gives_the_command_lines_results_by_name(cli):
    site = Site.load(SITE)
    assert site.places["dock 1"] == Place((23.2, 3.5, 0), approach=1.0) and site.robots == ("sweeper",)
    planner = Planner(site, robot="sweeper")
    plan = planner.plan("bay 1", "dock 1", via=["office"])
    flags = ("--robot", "sweeper", "--start", "bay 1", "--via", "office", "--goal", "dock 1")
    assert comparable(plan) == comparable(cli("plan", SITE, *flags)[0])
    matrix = planner.matrix()
    assert matrix.names == tuple(site.places)
    assert matrix.between("office", "dock 1")[1] == planner.plan("office", "dock 1").length
    assert planner.inspect().as_dict() == cli("inspect", SITE, "--robot", "sweeper")[0]
    assert "office" not in planner.inspect().picture(crop=(0, 0, 5, 5)).svg
    with pytest.raises(ValueError, match="did you mean `office`"):
        planner.plan("ofice", "dock 1")


def test_zones_are_values_and_check_judges_any_path():
    site = Site.load(SITE)
    trip = (21, 2), (14, 7)
    under_zones = Planner(site.map, zones=site.zones).plan(*trip)
    from_the_file = Planner(site.map, zones="samples/warehouse-zones.yaml").plan(*trip)
    assert np.array_equal(under_zones.path, from_the_file.path)
    lane = Zone("lane", "one_way", np.array([[0, 0], [9, 0], [9, 4], [0, 4]]), heading=np.float32(0))
    planner = Planner(Map.load("samples/warehouse.yaml"), zones=[lane])
    assert planner.check([(1, 2), (8, 2)]).safe and planner.check([(8, 2), (1, 2)]).wrong_way["zone"] == "lane"
    with pytest.raises(ValueError, match="the zone `slow`: the kind slow needs a `speed`"):
        Planner(site, zones=[Zone("slow", "slow", lane.polygon)])


def test_shifts_tours_coverage_and_lanes_give_the_command_lines_results(cli, tmp_path):
    planner = Planner(Site.load(SITE), robot="sweeper")
    (shift,) = planner.shift("samples/jobs.csv", 2, report=tmp_path / "shift.html")
    assert shift.as_dict() == cli("shift", SITE, "samples/jobs.csv", "--robots", "2", "--robot", "sweeper")[0]
    assert "<animateTransform" in (tmp_path / "shift.html").read_text() and "<svg" in shift.picture().svg
    tour = planner.tour(list(Site.load(SITE).places), closed=False)
    assert tour.order == cli("tour", SITE, "--open", "--robot", "sweeper")[0]["order"]
    area = [[12, 1], [20, 1], [20, 6], [12, 6]]
    cover = planner.cover("office", 0.6, area=np.array(area), write_done=tmp_path / "done.yaml")
    flags = ("--start", "office", "--tool-width", "0.6", "--area", str(area), "--robot", "sweeper")
    assert cover.path == cli("cover", SITE, *flags)[0]["path"] and cover.covered_area > 30
    assert planner.cover("office", 0.6, area=area, done=tmp_path / "done.yaml").length < 0.3 * cover.length
    with pytest.raises(ValueError, match="tool_width"):
        planner.cover("office", 0)
    cli("lanes", "make", SITE, "--robot", "sweeper", "--output", str(tmp_path / "lanes.geojson"))
    assert planner.check_lanes(tmp_path / "lanes.geojson").status == "ok"
