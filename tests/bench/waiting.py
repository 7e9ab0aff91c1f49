# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""What timing the waits adds to each context switch."""
import statistics

from harness import BIDREC, WORKLOADS, attach, end_started_processes, run, start_paused
from measure import row, table, version

SWITCHES = 200000
PINGPONG = ["taskset", "-c", "0", WORKLOADS / "waiter", "pingpong"]


def per_switch(*recorder):
    return int(run(*recorder, *PINGPONG).stdout.split()[1]) / SWITCHES / 1000


def beside_a_recording():
    recording = attach(start_paused("pause"), "-q", "--off-cpu")
    cost = per_switch()
    recording.terminate()
    recording.wait()
    end_started_processes()
    run("rm", "perf.data")
    return cost


def waiting(settings):
    perf = settings.perf[0]
    table("A pipe ping-pong on one CPU, µs a switch", "Alone", "bidrec --off-cpu",
          f"{version(perf)}, a dump at each switch", "While bidrec records another")
    turns = [(per_switch(), per_switch(BIDREC, "--off-cpu", "-o", "ours"),
              per_switch(perf, "record", "--no-bpf-event", "-B", "-N", "-o", "/dev/null", "-e",
                         "context-switches", "-c", "1", "--switch-events", "--call-graph=dwarf"),
              beside_a_recording()) for _ in range(2 * settings.runs)]
    row(*(f"{statistics.median(column):.3f}" for column in zip(*turns)))
