"""Past each limit of docs/limits.md the refusal comes within 10 s of CPU time and a cap on memory."""

import zlib

import pytest

OFFICE = "config/maps/office.yaml"
MAP = "image: {}\nresolution: 0.05\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
SCENARIO = "version: 1\nascii: ..\n"


def png_header(side):
    def chunk(body):
        return (len(body) - 4).to_bytes(4, "big") + body + zlib.crc32(body).to_bytes(4, "big")

    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + side.to_bytes(4, "big") * 2 + b"\x08\0\0\0\0") + chunk(b"IDAT")


@pytest.mark.parametrize("image", [b"P5 16385 16385 255 ", b"P5 32001 1 255 ", png_header(100_000)])
def test_a_map_past_the_limit_of_cells(cli, image):
    (cli.folder / "image").write_bytes(image)
    assert "past the limit" in cli.error("inspect", cli.write("a.yaml", MAP.format("image")), memory_mb=100)


@pytest.mark.parametrize(
    "command, name, mib",
    [
        ("inspect", "a.yaml", 1),
        ("inspect", "a.map", 260),
        ("test", "a.yaml", 32),
        (f"batch {OFFICE}", "a.csv", 64),
        (f"check {OFFICE}", "a.csv", 256),
        (f"inspect {OFFICE} --params", "a.yaml", 4),
        ("graph --from a --to b", "a.yaml", 32),
    ],
)
def test_a_file_past_its_size(cli, command, name, mib):
    with (cli.folder / name).open("wb") as file:
        file.truncate((mib << 20) + 1)
    assert f"{name}: is larger than the limit of {mib} MiB" in cli.error(*command.split(), name, memory_mb=100)


@pytest.mark.parametrize(
    "text",
    [
        "places: {a: " + "[" * 100_000 + "]" * 100_000 + "}",
        "places:\n  a0: &a0 [1, 1]\n" + "".join(f"  a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(20)),
        "places:\n" + "".join(f"  p{n}: [0, 0]\n" for n in range(448)) + "cases: [{all_pairs: true}]",
    ],
    ids=["nesting", "aliases", "cases"],
)
def test_a_scenario_that_would_grow_without_end(cli, text):
    assert "limit" in cli.error("test", cli.write("a.yaml", SCENARIO + text), memory_mb=300)


def test_a_radius_polygons_and_a_map_to_watch(cli):
    assert "past the limit of 125 cells" in cli.error("inspect", OFFICE, "--radius", 6.3, memory_mb=100)
    cli.write("a.yaml", f"version: 1\npolygons: {{a: {[[n, n % 2] for n in range(20_001)]}}}")
    assert "may have 20000" in cli.error("graph", "a.yaml", "--from", "a", "--to", "a", memory_mb=100)
    (cli.folder / "a.pgm").write_bytes(b"P5 4097 4097 255 " + bytes(4097**2))
    cli.write("a.yaml", MAP.format("a.pgm"))
    assert "limit of 16777216" in cli.error("trace", "a.yaml", "--start", "1,1", "--goal", "2,2", memory_mb=100)
