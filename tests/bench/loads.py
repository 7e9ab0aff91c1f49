# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""The workloads of the benchmarks. Each gives the last arguments of `bidrec compare`."""
import os
from pathlib import Path

from harness import SPIN, WORKLOADS, release, start_paused

REPEAT = WORKLOADS / "repeat"
STACKS = {"none": [], "-g": ["-g"], "DWARF": ["--call-graph", "dwarf"]}

UNIT = """
#include <algorithm>
#include <map>
#include <sstream>
#include <string>
#include <vector>

template <int N> std::string tally(std::vector<std::pair<int, std::string>> items)
{
    std::map<std::string, std::pair<long, char[N]>> totals;
    std::ostringstream out;
    std::stable_sort(items.begin(), items.end());
    for (auto &item : items)
        totals[item.second].first += item.first;
    for (auto &total : totals)
        out << total.first << total.second.first;
    return out.str();
}

auto first = tally<UNIT>, second = tally<UNIT + 100>;
"""

SCRIPT = """
const rounds = process.argv[2];
let total = 0;
for (let round = 0; round < rounds; round++) {
  const step = new Function("x", `return (x * ${round + 3} + 1) % 65521;`);
  const values = Array.from({ length: 20000 }, (_, i) => step(i));
  total += JSON.parse(JSON.stringify(values)).sort((a, b) => a - b)[round];
}
"""


def trivial(scale):
    return ["--", "true"]


def build(scale):
    Path("unit.cc").write_text(UNIT)
    return ["--", "sh", "-c", f"seq {round(4 * scale)} | "
            f"xargs -P {os.cpu_count()} -I @ g++ -O2 -DUNIT=@ -c unit.cc -o unit-@.o"]


def processes(scale):
    return ["--", REPEAT, "processes", 2000 * scale, SPIN]


def libraries(scale):
    return ["--", REPEAT, "libraries", 300 * scale, WORKLOADS / "liba.so"]


def jit(scale):
    Path("jit.js").write_text(SCRIPT)
    return ["--", "node", "jit.js", 100 * scale]


def syscalls(scale):
    return ["--", REPEAT, "syscalls", 4000000 * scale]


def mmaps(scale):
    return ["--", REPEAT, "mmaps", 300000 * scale]


def attach(scale):
    """It runs until the caller ends the started processes."""
    target = start_paused(f"many={6000 * scale}", f"load={WORKLOADS}/liba.so", "pause",
                          "spin=100000000")
    release(target)
    return ["-p", target.pid, "--", "sleep", 0.3 * scale]


LOADS = {load.__name__: load for load in
         (trivial, build, processes, libraries, jit, syscalls, mmaps, attach)}
