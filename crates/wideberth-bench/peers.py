"""Times the Python peers on a grid that wideberth-bench wrote, and prints JSON.

peers.py distance|astar GRID_FILE WIDTH HEIGHT QUERIES_JSON

The grid has one byte a cell, 1 where the cell is passable.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import pyastar2d
from numpy.typing import NDArray


def best_of(rounds: int, work: Callable[[], object]) -> float:
    times = []
    for _ in range(rounds):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def distance(grid: NDArray[np.uint8], cells: list[list[int]]) -> dict[str, object]:
    cv2.setNumThreads(1)

    def transform() -> NDArray[np.float32]:
        return np.asarray(cv2.distanceTransform(grid, cv2.DIST_L2, cv2.DIST_MASK_PRECISE), np.float32)

    field = transform()
    return {"seconds": best_of(7, transform), "answers": [float(field[y, x]) for x, y in cells]}


def astar(grid: NDArray[np.uint8], queries: list[list[int]]) -> dict[str, object]:
    weights = np.where(grid == 1, 1, np.inf).astype(np.float32)

    def steps() -> list[int]:
        paths = (pyastar2d.astar_path(weights, (y0, x0), (y1, x1), allow_diagonal=True) for x0, y0, x1, y1 in queries)
        return [-1 if path is None else len(path) - 1 for path in paths]

    return {"seconds": best_of(3, steps), "answers": steps()}


def main() -> None:
    task, file, width, height, queries = sys.argv[1:]
    grid = np.frombuffer(Path(file).read_bytes(), np.uint8).reshape(int(height), int(width)).copy()
    print(json.dumps({"distance": distance, "astar": astar}[task](grid, json.loads(Path(queries).read_text()))))


if __name__ == "__main__":
    main()
