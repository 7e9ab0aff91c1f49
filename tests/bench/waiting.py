# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""What timing the waits adds to each context switch."""
import statistics
import subprocess
import time

from harness import BIDREC, WAITER, WORKLOADS, end_started_processes, run, start
from measure import row, table, version

SWITCHES = 200000
PINGPONG = ["taskset", "-c", "0", WAITER, "pingpong"]


def per_switch(*recorder):
    return int(run(*recorder, *PINGPONG).stdout.split()[1]) / SWITCHES / 1000


def beside(target, *recorder):
    """The ping-pong's time while a process on another CPU is recorded, or is not; and its relative
    cost, which is steadier but leaves out interrupts."""
    process = start("taskset", "-c", "1", WAITER, target, stdout=subprocess.DEVNULL)
    if recorder:
        time.sleep(0.2)
        recording = start(*recorder, "-q", "-o", "/dev/null", "-p", process.pid)
    time.sleep(1.5)  # The kernel keeps its hooks for a second after the last event is closed.
    # Where a process's memory happens to lie moves its figure by 2%.
    wall = statistics.mean(per_switch() for _ in range(3))
    relative = statistics.mean(float(run("taskset", "-c", "0", WORKLOADS / "switcher").stdout)
                               for _ in range(4))
    if recorder:
        assert recording.poll() is None
        recording.terminate()
        recording.wait()
    end_started_processes()
    return wall, relative


def waiting(settings):
    perf = settings.perf[0]
    flow = [perf, "record", "--no-bpf-event", "-B", "-N"]
    dumps = [*flow, "-e", "context-switches", "-c", "1", "--switch-events", "--call-graph=dwarf"]
    recorders = {"bidrec --off-cpu": [BIDREC, "--off-cpu"], "bidrec": [BIDREC],
                 "bidrec with the switch hook": [BIDREC, "--off-cpu", "--off-cpu-thresh=50"],
                 f"{version(perf)}, a dump at each switch": dumps, version(perf): flow}
    table("A pipe ping-pong on one CPU, µs a switch", "Alone", *recorders)
    turns = [(per_switch(), *(per_switch(*argv, "-o", "/dev/null") for argv in recorders.values()))
             for _ in range(2 * settings.runs)]
    row(*(f"{statistics.median(column):.3f}" for column in zip(*turns)))
    table("Its slowdown while another process is recorded: wall time (relative cost)",
          "That process", *recorders)
    for name, target in (("sleeps", "forever"), ("switches as fast", "endless"),
                         ("has 300 threads that wake often", "pool")):
        turns = [(beside(target), *(beside(target, *argv) for argv in recorders.values()))
                 for _ in range(settings.runs)]
        alone, *costs = ([*map(statistics.median, zip(*column))] for column in zip(*turns))
        row(name, *(f"{wall / alone[0] - 1:+.1%} ({relative / alone[1] - 1:+.1%})"
                    for wall, relative in costs))
