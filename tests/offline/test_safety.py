"""What the user has said holds, and nothing of theirs is lost."""

import pytest

OFFICE = "config/maps/office.yaml"
TRIP = ("--start", "1.5,1.5", "--goal", "21,13.5")
BOX = "[[0.5, 0.3], [-0.5, 0.3], [-0.5, -0.3], [0.5, -0.3]]"


def raw_map(cli, cells):
    """A map in cells of 0.1 m, whose first row is the top."""
    pixels = "\n".join(" ".join(map(str, row)) for row in cells)
    cli.write("raw.pgm", f"P2\n{len(cells[0])} {len(cells)}\n255\n{pixels}\n")
    keys = "mode: raw, resolution: 0.1, origin: [0, 0, 0], negate: 0, occupied_thresh: 0.65, free_thresh: 0.196"
    return cli.write("raw.yaml", f"{{image: raw.pgm, {keys}}}")


@pytest.mark.parametrize(
    "command",
    [
        ["plan", OFFICE, *TRIP],
        ["plan", "samples/warehouse.yaml", *TRIP, "--keep-out", OFFICE],
        ["inspect", OFFICE],
        ["traffic", OFFICE, "one.csv"],
        ["check", OFFICE, "path.csv"],
    ],
    ids=lambda command: command[0],
)
@pytest.mark.parametrize("name", ["config/maps/office.png", "link.png"])
def test_no_picture_overwrites_a_file_that_the_command_reads(cli, command, name):
    image = cli.folder / "config/maps/office.png"
    before = image.read_bytes()
    (cli.folder / "link.png").symlink_to(image)
    cli.write("one.csv", "id,start_x,start_y,goal_x,goal_y\na,1.5,1.5,3,3\n")
    cli.write("path.csv", "1.5,1.5\n2,2\n")
    assert "would overwrite" in cli(*command, "--picture", name, code=2).stderr
    assert image.read_bytes() == before


def test_a_refused_run_leaves_no_green_report(cli):
    scenario = f"version: 1\nmap: {OFFICE}\ncases: [{{from: [1.5, 1.5], to: [21, 13.5]}}]\n"
    cli("test", cli.write("site.yaml", scenario))
    assert (cli.folder / "wideberth-report/junit.xml").exists()
    cli.error("test", cli.write("site.yaml", scenario.replace("cases", "csaes")))
    assert not (cli.folder / "wideberth-report/junit.xml").exists()


def test_a_wall_of_85_is_a_wall_unless_the_values_are_said_to_be_costs(cli):
    site = raw_map(cli, [[85 if x == 20 and y > 10 else 0 for x in range(40)] for y in range(40)])
    trip = ("plan", site, "--start", "1,1", "--goal", "3,1")
    assert cli.json(*trip)[0]["length"] > 4.5
    assert cli.json(*trip, "--lethal-threshold", 100)[0]["length"] < 2.1


def test_the_body_stays_on_the_map_and_out_of_a_zone_past_its_edge(cli):
    site = raw_map(cli, [[0] * 40] * 40)
    zone = "{name: road, kind: keep_out, polygon: [[-2, 0], [-0.1, 0], [-0.1, 4], [-2, 4]]}"
    zones = ("--zones", cli.write("zones.yaml", f"version: 1\nzones: [{zone}]"))
    trip = ("plan", site, "--start", "3,2,3.14", "--goal", "0.2,2,3.14", "--footprint", BOX, "--unknown", "avoid")
    assert cli.json(*trip, code=1)[0]["status"] == "goal_blocked"
    assert cli.json(*trip, "--map-margin", 1)[0]["crosses_unknown"]
    assert cli.json(*trip, "--map-margin", 1, *zones, code=1)[0]["status"] == "goal_blocked"


@pytest.mark.parametrize("flag", ["--start", "--via", "--goal"])
def test_a_yaw_in_degrees_is_refused(cli, flag):
    poses = {"--start": "1.5,1.5", "--via": "2,2", "--goal": "3,3"}
    poses[flag] += ",180"
    assert "degrees" in cli.error("plan", OFFICE, *(word for pair in poses.items() for word in pair))


def test_the_plugins_section_gives_its_robot_and_its_zones(cli):
    keys = "plugin: 'wideberth::Planner', minimum_turning_radius: 0.8, zones: samples/warehouse-zones.yaml"
    params = cli.write(
        "nav2.yaml",
        "global_costmap/global_costmap: {ros__parameters: {robot_radius: 0.3}}\n"
        f"planner_server: {{ros__parameters: {{GridBased: {{{keys}}}}}}}",
    )
    [plan] = cli.json("plan", "samples/warehouse.yaml", "--start", "22,1,3.14", "--goal", "5,7", "--params", params)
    assert plan["algorithm"] == "hybrid-astar" and "aisle 2" in plan["zones"]


def test_a_columns_radius_does_not_shrink_the_footprint_in_traffic(cli):
    site = raw_map(cli, [[0] * 40] * 40)
    robots = cli.write("robots.csv", "id,start_x,start_y,goal_x,goal_y,radius_m\na,1,1,3,1,0.1\nb,1,1.4,3,1.4,0.1\n")
    cli("traffic", site, robots)
    params = cli.write("box.yaml", f"wideberth: {{ros__parameters: {{footprint: '{BOX}'}}}}")
    assert "overlap" in cli.error("traffic", site, robots, "--params", params)
