"""Long work leaves Python running. Each program would otherwise take hours, or hang."""

import subprocess
import sys

import pytest

OPENING = """
import multiprocessing, os, signal, threading, time
import numpy as np, wideberth
cells = np.zeros((1500, 1500), np.int8)
cells[:1400, 750] = 100
planner = wideberth.Planner(wideberth.Map.from_array(cells, 0.05), algorithm="dijkstra")
west, east = (5, 5), (70, 5)
"""


def run(program):
    done = subprocess.run([sys.executable, "-c", OPENING + program], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.mark.parametrize(
    "work",
    [
        "planner.batch([west] * 100_000, [east] * 100_000)",
        "planner.plan(west, east, via=[east, west] * 4_000)",
        "planner.matrix([(5 + 65 * (n % 2), 5 + n / 20) for n in range(1000)])",
    ],
)
@pytest.mark.parametrize("is_forked", [False, True])
def test_another_thread_runs_and_its_ctrl_c_stops_the_work(work, is_forked):
    """The timer's thread can send the signal only if the work has released the GIL."""
    program = f"""
if {is_forked} and os.fork():
    raise SystemExit(os.waitstatus_to_exitcode(os.wait()[1]))
signal.alarm(110)
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    {work}
except KeyboardInterrupt:
    print("stopped", planner.plan(west, (6, 5)).status)
"""
    assert run(program) == ["stopped", "ok"]


def test_a_forked_process_plans_and_sends_its_results_back():
    program = """
def trips(_):
    return planner.batch([west, west], [(6, 5), (-1, 0)])
trips(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(*(result.status for results in pool.map(trips, range(2)) for result in results))
"""
    assert run(program) == ["ok", "goal_outside_map"] * 2
