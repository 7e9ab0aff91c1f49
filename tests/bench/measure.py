# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Runs `bidrec compare`, and prints figures as Markdown."""
import json

from harness import BIDREC, run


class Flow:
    """The medians of one way of recording, in milliseconds, MiB, bytes and counts."""

    def __init__(self, measures):
        self.measures = measures

        def median(name, unit=1):
            return measures.get(name, {}).get("median", 0) / unit

        self.start, self.command, self.stop, self.total, self.cpu = (
            median(f"{name}_seconds", 1e-3)
            for name in ("start", "command", "stop", "total", "recorder_cpu"))
        self.memory = median("peak_memory_bytes", 1 << 20)
        self.bytes, self.samples, self.lost = median("bytes"), median("samples"), median("lost")
        self.ids = median("binaries_with_id")
        self.cpu_per_sample = 1e3 * self.cpu / max(self.samples, 1)
        self.bytes_per_sample = self.bytes / max(self.samples, 1)


def compare(settings, *arguments, perf=None, flows="fastest", runs=None):
    """The flows that this perf has, by their names."""
    found = json.loads(run(BIDREC, "compare", "--json", "--runs", runs or settings.runs, "--flows",
                           flows, "--perf", perf or settings.perf[0], *arguments,
                           timeout=None).stdout)["flows"]
    return {name: Flow(measures) for name, measures in found.items() if not measures["unavailable"]}


def version(perf):
    return run(perf, "--version").stdout.replace(" version", "").strip()


def number(value):
    if isinstance(value, str):
        return value
    return f"{value:.0f}" if abs(value) >= 100 or value == int(value) else f"{value:.1f}"


def against(flows, measure):
    """bidrec's figure, the fastest flow's, and how many times better bidrec is."""
    ours, theirs = (getattr(flows[name], measure) for name in ("bidrec", "fastest"))
    noisy = flows["fastest"].measures.get(measure + "_seconds", {}).get("within_noise")
    return f"{number(ours)} / {number(theirs)} ({'~' * bool(noisy)}{theirs / ours:.2f}x)"


def slowdown(flows, name):
    return f"{100 * (flows[name].command / flows['bare'].command - 1):+.0f}%"


def row(*cells):
    print("| " + " | ".join(map(number, cells)) + " |", flush=True)


def table(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")
