"""`wideberth lanes` in each format, and `wideberth masks`."""

import json

import pytest
import yaml
from PIL import Image

SITE = "samples/site.yaml"
OFFICE = "config/maps/office.yaml"


def test_what_is_made_reads_back_the_same_in_each_format_and_can_be_searched(cli):
    site = cli.write(
        "site.yaml",
        (cli.folder / SITE)
        .read_text()
        .replace(": warehouse", ": samples/warehouse")
        .replace("office:", "'<a> \"#1\": x':"),
    )
    costs = []
    for name in ("lanes.geojson", "lanes.yaml", "lanes.json"):
        (made,) = cli.json("lanes", "make", site, "--output", name, "--picture", "lanes.svg")
        (read,) = cli.json("lanes", "check", site, name)
        assert read == {key: made[key] for key in read} and not read["findings"] and made["worst_stretch"] <= 1.25
        (way,) = cli.json("graph", name, "--from", "bay 1", "--to", '<a> "#1": x')
        costs.append(way["cost"])
    assert costs == [costs[0]] * 3 and "<a>" not in (cli.folder / "lanes.svg").read_text()
    metadata = [
        each["properties"].get("metadata", {})
        for each in json.loads((cli.folder / "lanes.geojson").read_text())["features"]
    ]
    assert {type(each["speed_limit"]) for each in metadata if "speed_limit" in each} == {float}
    cli.write(
        "test.yaml",
        (cli.folder / site).read_text()
        + "cases: [{lanes: lanes.json}, {name: wide, lanes: lanes.json, robot: {radius: 0.9}}]\n",
    )
    told = cli("test", "test.yaml", code=1).stdout
    assert "ok     lanes of lanes.json" in told and "contact: lane" in told


def building(**more):
    """Ten pixels to a metre, with y down."""
    vertices = [[15, -70, 0, "dock"], [45, -70, 0, ""], [0, 0, 0, ""], [100, 0, 0, ""]]
    lanes = [[0, 1, {"bidirectional": [4, True], "graph_idx": [2, 0]}], [2, 3, {"graph_idx": [2, 1]}]]
    return {"vertices": vertices, "lanes": lanes, "measurements": [[2, 3, {"distance": [3, 10]}]], **more}


def test_a_building_is_scaled_and_laid_on_the_map_that_is_its_layer(cli):
    cli.write("b.building.yaml", yaml.safe_dump({"levels": {"L1": building(), "L2": building()}}))
    assert "has the levels `L1`, `L2`" in cli.error("lanes", "check", OFFICE, "b.building.yaml")
    (read,) = cli.json("lanes", "check", OFFICE, "b.building.yaml", "--level", "L2")
    assert (read["nodes"], read["lanes"], read["findings"]) == (2, 2, [])
    assert cli.json("graph", "b.building.yaml", "--level", "L1", "--from", "dock", "--to", "1")[0][
        "cost"
    ] == pytest.approx(3)
    height = Image.open(cli.folder / "config/maps/office.png").height * 0.05
    for shift, code in [(0, 0), (1.45, 1)]:
        transform = {"scale": 0.05, "translation_x": shift - 1, "translation_y": 1 - height, "yaw": 0}
        layers = {"scan": {"filename": "office.png", "transform": transform}}
        cli.write("b.building.yaml", yaml.safe_dump({"levels": {"L1": building(layers=layers)}}))
        cli("lanes", "check", OFFICE, "b.building.yaml", code=code)


def lif(**edge):
    nodes = [{"nodeId": name, "nodePosition": {"x": x, "y": "7"}} for name, x in [("a", "1.5"), ("b", 4.5)]]
    own = {"vehicleTypeId": "v", **edge}
    edges = [{"edgeId": "e", "startNodeId": "a", "endNodeId": "b", "vehicleTypeEdgeProperties": [own]}]
    return json.dumps({"layouts": [{"layoutId": "l", "nodes": nodes, "edges": edges}]})


def test_a_curve_of_lif_is_swept_and_not_its_chord(cli):
    for dip, code in [(6, 0), (4, 1)]:
        points = [{"x": 1.5, "y": 7}, {"x": 3, "y": dip}, {"x": 4.5, "y": 7}]
        cli.write("l.json", lif(trajectory={"degree": 2, "knotVector": [0, 0, 0, 1, 1, 1], "controlPoints": points}))
        cli("lanes", "check", OFFICE, "l.json", code=code)


@pytest.mark.parametrize(
    "name, text, words",
    [
        ("l.json", lif(maxSpeed="fast"), "layouts[0].edges[0].vehicleTypeEdgeProperties[0].maxSpeed must be a number"),
        (
            "l.json",
            lif().replace('"endNodeId": "b"', '"endNodeId": "c"'),
            "endNodeId is `c`, and there is no such node",
        ),
        ("l.json", lif(trajectory={"knotVector": [0], "controlPoints": []}), "trajectory needs a degree"),
        (
            "g.geojson",
            '{"features": [{"geometry": {"type": "Point"}, "properties": {"id": 1}}]}',
            "features[0].geometry.coordinates[0] is missing",
        ),
        ("g.geojson", '{"features": [\n{', "line 2: is not JSON"),
        ("b.yaml", yaml.safe_dump({"levels": {"L1": building(measurements=[])}}), "levels.L1.measurements must give"),
    ],
)
def test_a_broken_file_is_named_with_its_element(cli, name, text, words):
    assert words in cli.error("lanes", "check", OFFICE, cli.write(name, text))


def test_masks_hold_the_zones_and_their_parameters_give_the_speed(cli):
    zones = [
        {"name": "k", "kind": "keep_out", "polygon": [[1, 1], [2, 1], [2, 2], [1, 2]]},
        {"name": "s", "kind": "slow", "speed": 0.3, "polygon": [[4, 1], [5, 1], [5, 2], [4, 2]]},
    ]
    cli("masks", cli.write("site.yaml", json.dumps({"version": 1, "map": OFFICE, "zones": zones})), "--output", "out")
    servers = {
        name: own.get("ros__parameters")
        for name, own in yaml.safe_load((cli.folder / "out/filters.yaml").read_text()).items()
    }

    def value(server, x):
        image = Image.open(servers[server]["yaml_filename"].replace(".yaml", ".pgm"))
        # The map's origin is at (-1, -1).
        return image.getpixel((int((x + 1) / 0.05), image.height - 50))

    assert [value("keepout_filter_mask_server", x) for x in (1.5, 3, 4.5)] == [100, 0, 0]
    speeds = [
        value("speed_filter_mask_server", x) * servers["speed_costmap_filter_info_server"]["multiplier"]
        for x in (3, 3.9, 4.5)
    ]
    assert speeds == pytest.approx([0, 0.3, 0.3])
