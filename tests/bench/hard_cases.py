# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Which recorder names the hot function, in the cases where a path is not enough."""
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import elves
from harness import (BIDREC, STEPS, WORKLOADS, end_started_processes, release, run, start,
                     start_paused, symbols)
from measure import row, table, version

ALPHA, BETA, LIBA, LIBB = (WORKLOADS / name for name in ("alpha", "beta", "liba.so", "libb.so"))
WIDE = f"load={WORKLOADS}/libwide.so"


def shell(line):
    return ["sh", "-c", line]


def attached(*steps):
    target = start_paused(*steps, "spin=100000")
    release(target)
    return ["-p", target.pid, "sleep", "0.3"]


def upgraded():
    arguments = attached(f"load={elves.install('liba.so', 'lib.so')}", "pause")
    os.rename(elves.install("libb.so", "new.so"), "lib.so")
    return arguments


def in_container():
    path = elves.install("beta", "root/app")
    return ["unshare", "--mount", "--pid", "--fork", "--mount-proc",
            *shell(f"mount -t tmpfs none root && cp {ALPHA} {path} && {path}")]


def once(data):
    elves.evict(elves.save(data, "app"))
    return shell("./app; rm app")


def in_archive():
    offset, = elves.archive(LIBB)
    return [STEPS, f"load={LIBA}", f"map=app.apk,{offset}", "spin=200"]


# A case's title, what makes its arguments, and the functions that must be named, and no others.
CASES = [
    ("An ordinary program", lambda: [ALPHA], "alpha"),
    ("Two builds run from one path",
     lambda: shell(f"install {ALPHA} app; ./app; install {BETA} app; ./app"), "alpha beta"),
    ("Deleted straight after it ran", lambda: once(elves.image("alpha")), "alpha"),
    ("Overwritten after the recording", lambda: [elves.install("alpha", "later")], "alpha"),
    ("Upgraded under a process, then attached", upgraded, "liba"),
    ("Run from a memfd", lambda: [STEPS, f"memfd-exec={ALPHA}"], "alpha"),
    ("In a container that is gone at the end", in_container, "alpha"),
    ("Note far into the file, not cached; deleted",
     lambda: once(elves.with_far_note("alpha")), "alpha"),
    ("Note outside PT_NOTE; deleted",
     lambda: once(elves.with_note_outside_segments("alpha")), "alpha"),
    ("A 32-byte id; deleted", lambda: once(elves.image("id32")), "id32"),
    ("No id, after a build with one at that path",
     lambda: shell(f"install {ALPHA} app; ./app; install {WORKLOADS}/noid app; ./app"),
     "alpha noid"),
    ("A library inside a zip", in_archive, "libb"),
    ("Text copied to anonymous pages",
     lambda: [STEPS, WIDE, "copy-text=copy", "spin=300"], "libwide"),
    ("Text replaced by mremap", lambda: [STEPS, WIDE, "copy-text=mremap", "spin=300"], "libwide"),
    ("Text moved, then attached", lambda: attached(WIDE, "copy-text=mremap", "pause"), "libwide"),
    ("JIT code where a library was", lambda: [STEPS, f"load={LIBA}", "jit", "spin=200"], "jit"),
]


def recorders(perf):
    record = [perf, "record", "--no-bpf-event", "-e", "cpu-clock"]
    inject = f'"$0" "$@" | {perf} inject -b -o perf.data'
    return {"record": record, "--buildid-mmap": [*record, "--buildid-mmap"],
            "inject -b": [*shell(inject), *record, "-o", "-"]}


def verdict(recorder, reader, prepare, expected):
    with tempfile.TemporaryDirectory(dir=".") as folder:
        os.chdir(folder)
        os.environ["HOME"] = os.getcwd()
        process = start(*recorder, *prepare(), stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                        stderr=subprocess.DEVNULL)
        process.wait()
        end_started_processes()
        if os.path.exists("later"):
            Path("later").write_bytes(BETA.read_bytes())
        named = {name[4:] for name in symbols(reader=reader, quiet=False) if name[:4] == "hot_"}
        if "jit" in expected:
            pid = run(reader, "script", "-F", "pid").stdout.split()[0]
            os.remove(f"/tmp/perf-{pid}.map")
        os.chdir("..")
    return "yes" if named == expected else "wrong" if named - expected else "no"


def hard_cases(settings):
    columns = {"bidrec": ([BIDREC], settings.perf[0])}
    for perf in map(shutil.which, settings.perf):
        columns |= {f"{version(perf)} {name}": (words, perf)
                    for name, words in recorders(perf).items()}
    table("Hard cases", "Case", *columns)
    for title, prepare, expected in CASES:
        row(title, *(verdict(*column, prepare, set(expected.split()))
                     for column in columns.values()))
