"""`wideberth shift`, and fleets whose rows each have their own robot."""

import csv
import json
import re

SITE = "samples/site.yaml"
JOBS = "id,from,to,load,unload\n" + "".join(f"j{n},shelf {n % 4 + 1},dock {n % 2 + 1},5,5\n" for n in range(12))


def test_more_robots_do_more_and_the_trace_has_them_at_their_places(cli, tmp_path):
    (tmp_path / "jobs.csv").write_text(JOBS)
    one, three = map(json.loads, cli("shift", SITE, "jobs.csv", "--robots", "1,3", "--json").stdout.splitlines())
    assert 1.8 * one["jobs_per_hour"] < three["jobs_per_hour"] < three["free_flow"]
    cli("shift", SITE, "jobs.csv", "--robots", "3", "--trace", "trace.csv")
    rows = {(row["time"], row["robot"]): row for row in csv.DictReader((tmp_path / "trace.csv").open())}
    for job in three["jobs"]:
        assert float(rows[f"{job['delivered'] - 2:.1f}", job["robot"]]["x"]) == 23.2


def test_the_report_keeps_names_as_text_and_a_job_without_a_way_stops_no_other(cli, tmp_path):
    site = (tmp_path / SITE).read_text().replace(": warehouse", ": samples/warehouse") + "  <wall>: [0.1, 0.1]\n"
    (tmp_path / "site.yaml").write_text(site)
    (tmp_path / "jobs.csv").write_text(JOBS + "<b>,office,<wall>,0,0\n")
    told = cli("shift", "site.yaml", "jobs.csv", "--robots", "2", "--report", "out", code=1).stdout
    assert "12 of 13 jobs" in told and "<b>: goal_blocked" in told
    page = (tmp_path / "out/index.html").read_text()
    assert "&lt;b&gt;" in page and not re.search("<b>|<wall>", page) and page.count("<animateTransform") == 4


def test_bad_jobs_and_fleets_are_named(cli, tmp_path):
    for row, robots, words in [
        ("x,offce,dock 1,0,0", "1", "line 14: there is no place `offce`"),
        ("x,office,dock 1,-3,0", "1", "line 14: load"),
        ("j1,office,dock 1,0,0", "1", "line 14: there is already a job `j1`"),
        ("", "7", "the site has 6"),
    ]:
        (tmp_path / "jobs.csv").write_text(JOBS + row)
        assert words in cli("shift", SITE, "jobs.csv", "--robots", robots, code=2).stderr


def test_each_row_of_a_fleet_has_its_own_robot(cli, tmp_path):
    rows = "id,start,goal,robot,turning_radius,reverse\n"
    rows += "a,bay 1,office,,,\nb,bay 2,shelf 2,sweeper,,\nc,bay 3,shelf 3,,0.6,TRUE\n"
    (tmp_path / "fleet.csv").write_text(rows)
    a, b, c = map(json.loads, cli("traffic", SITE, "fleet.csv", "--json").stdout.splitlines())
    assert a["algorithm"] == c["algorithm"] != b["algorithm"] and b["length"] / b["duration"] <= 0.6 + 1e-6
    assert all(first[:2] != second[:2] for first, second in zip(c["path"], c["path"][1:], strict=False))
