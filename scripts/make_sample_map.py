"""Draws config/maps/office.png, an office as a laser scanner would map it, and the maps in samples."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

RESOLUTION = 0.05
# The image's corners in metres: left, bottom, right, top.
EXTENT = (-1.0, -1.0, 25.0, 16.0)
OCCUPIED, UNKNOWN, FREE = 0, 205, 254

Box = tuple[float, float, float, float]

ROOMS: list[Box] = [
    (0, 0, 6, 6),
    (6, 0, 10.5, 6),
    (10.5, 0, 15, 6),
    (15, 0, 24, 8),
    (0, 6, 15, 8),
    (0, 8, 8, 15),
    (8, 8, 11, 11.5),
    (8, 11.5, 11, 15),
    (11, 8, 18, 15),
    (18, 8, 24, 15),
]
DOORS: list[Box] = [
    (4.4, 5.8, 5.4, 6.2),
    (6.6, 5.8, 7.5, 6.2),
    (13.4, 5.8, 14.3, 6.2),
    (10.3, 0.7, 10.7, 1.6),
    (14.8, 6.15, 15.2, 7.85),
    (0.8, 7.8, 2.2, 8.2),
    (6.3, 7.8, 7.2, 8.2),
    (9.3, 7.8, 9.7, 8.2),  # a cupboard door, too narrow for most robots
    (11.7, 7.8, 12.7, 8.2),
    (22.2, 7.8, 23.3, 8.2),
    (17.8, 13.2, 18.2, 14.2),
]
FURNITURE: list[Box] = [
    (0.4, 4.2, 2.6, 5.0),
    (2.9, 1.2, 3.7, 3.4),
    (7.4, 2.4, 9.2, 3.3),
    (11.6, 2.6, 12.4, 4.8),
    (13.9, 0.3, 14.7, 3.0),
    (2.2, 10.3, 5.9, 11.7),
    (0.3, 14.2, 4.5, 14.7),
    (12.6, 10.0, 14.2, 11.4),
    (15.4, 10.0, 17.7, 11.4),
    (11.3, 13.2, 15.2, 14.0),
    (19.3, 9.6, 23.7, 10.3),
    (18.3, 11.5, 22.2, 12.2),
    (20.5, 0.3, 23.7, 1.2),
]
# Pillars and round tables: x, y and radius.
ROUND = [(17.5, 2.6, 0.25), (17.5, 5.4, 0.25), (20.8, 5.4, 0.25), (20.6, 3.1, 0.7), (6.9, 13.8, 0.45)]


def pixels(box: Box, grow: float = 0.0) -> tuple[int, int, int, int]:
    left, bottom, right, top = box[0] - grow, box[1] - grow, box[2] + grow, box[3] + grow
    columns = [round((x - EXTENT[0]) / RESOLUTION) for x in (left, right)]
    rows = [round((EXTENT[3] - y) / RESOLUTION) for y in (top, bottom)]
    return columns[0], rows[0], columns[1] - 1, rows[1] - 1


def draw_sample(name: str, size: tuple[float, float], floors: list[Box], things: list[Box]) -> None:
    cells = np.full((round(size[1] / RESOLUTION), round(size[0] / RESOLUTION)), OCCUPIED, np.uint8)
    for boxes, value in ((floors, FREE), (things, OCCUPIED)):
        for box in boxes:
            left, bottom, right, top = (round(metres / RESOLUTION) for metres in box)
            cells[bottom:top, left:right] = value
    Image.fromarray(cells[::-1]).save(Path(__file__).parent.parent / f"samples/{name}.png", optimize=True)


def draw_yard() -> None:
    """A yard with a parking bay, and a lane with a sharp corner."""
    floors = [(0.2, 2.0, 7.8, 5.8), (3.6, 0.5, 4.4, 2.0), (7.8, 4.0, 10.7, 4.7), (10.0, 0.5, 10.7, 4.7)]
    draw_sample("yard", (11, 6), floors, [])


def draw_lawn() -> None:
    """A lawn with a terrace and two flower beds."""
    draw_sample("lawn", (24, 16), [(0.2, 0.2, 23.8, 15.8)], [(0, 12, 7, 16), (6, 4, 10, 6), (15, 8, 18, 11)])


def draw_warehouse() -> None:
    """Four aisles between racks, a road along the docks, and offices with two doors."""
    racks: list[Box] = [(x, 4.5, x + 1.2, 12.5) for x in (0.2, 3.0, 5.8, 8.6, 11.4)]
    walls: list[Box] = [(17.0, 8.0, 17.2, 12.8), (17.0, 14.0, 17.2, 14.8), (17.0, 8.0, 21.5, 8.2), (22.7, 8, 23.8, 8.2)]
    draw_sample("warehouse", (24, 15), [(0.2, 0.2, 23.8, 14.8)], racks + walls)


def draw_office() -> None:
    _, _, right, bottom = pixels(EXTENT)
    image = Image.new("L", (right + 1, bottom + 1), UNKNOWN)
    draw = ImageDraw.Draw(image)
    for room in ROOMS:
        draw.rectangle(pixels(room, 0.05), fill=FREE, outline=OCCUPIED, width=2)
    for door in DOORS:
        draw.rectangle(pixels(door), fill=FREE)
    # A scanner sees the faces of things, and never their insides.
    for thing in FURNITURE:
        draw.rectangle(pixels(thing), fill=UNKNOWN, outline=OCCUPIED, width=2)
    for x, y, radius in ROUND:
        draw.ellipse(pixels((x, y, x, y), radius), fill=UNKNOWN, outline=OCCUPIED, width=2)

    # Range noise roughens the walls, away from the doors, whose widths the docs quote.
    noise = Image.new("1", image.size, 1)
    for door in DOORS:
        ImageDraw.Draw(noise).rectangle(pixels(door, 0.5), fill=0)
    cells = np.array(image)
    beside = np.any([np.roll(cells == OCCUPIED, step, axis) for step in (1, -1) for axis in (0, 1)], axis=0)
    cells[beside & np.array(noise) & (np.random.default_rng(1).random(cells.shape) < 0.08)] = OCCUPIED
    Image.fromarray(cells).save(Path(__file__).parent.parent / "config/maps/office.png", optimize=True)


if __name__ == "__main__":
    draw_office()
    draw_yard()
    draw_lawn()
    draw_warehouse()
