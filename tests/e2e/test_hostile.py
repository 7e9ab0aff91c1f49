# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Targets whose names and files are made to do harm."""
import json
import os
import resource
import struct
import sys
from pathlib import Path

import pytest

import elves
from harness import (BIDREC, SANITIZED, STEPS, WORKLOADS, build_id, derived_ids, hottest,
                     mappings, record, run, symbols)


def patched(*changes):
    data = elves.image("liba.so")
    for layout, offset, value in changes:
        struct.pack_into(layout, data, offset, value)
    return data


def damaged_files():
    whole = elves.image("liba.so")
    note, segment = whole.index(elves.ID_NOTE), elves.note_segments(whole)[-1]
    yield from (whole[:size] for size in (1, 4, 20, 64, 100, note + 8, note + 20))
    for changes in ([("Q", 32, 2**63)], [("Q", 32, 0)], [("H", 56, 0xffff)], [("H", 56, 0xfffe)],
                    [("H", 54, 0)], [("B", 4, 1)], [("B", 5, 2)], [("Q", 40, 2**64 - 8)],
                    [("H", 60, 0), ("Q", struct.unpack_from("Q", whole, 40)[0] + 32, 2**30)],
                    [("I", note, 2**32 - 1)], [("I", note + 4, 2**32 - 1)], [("I", note + 4, 0)],
                    [("I", note, 0), ("I", note + 4, 0)], [("Q", segment + 32, 2**64 - 1)],
                    [("Q", segment + 8, 2**64 - 16)], [("Q", segment + 32, 2**39)]):
        yield patched(*changes)


def capped():
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_DATA, (256 << 20, 256 << 20))


@pytest.mark.main
@pytest.mark.parametrize("padded_to", [0, 1 << 40])
def test_damaged_elf_files(padded_to):
    paths = [elves.save(data, f"bad{i}") for i, data in enumerate(damaged_files())]
    for path in paths[7:] * bool(padded_to):
        os.truncate(path, padded_to)
    result = record(STEPS, *(f"touch={path}" for path in paths), f"load={WORKLOADS}/libb.so",
                    "spin=200", preexec_fn=capped)
    found = {m.path.removesuffix(" (deleted)"): m.id for m in mappings() if "/bad" in m.path}
    assert set(found) == set(paths)
    assert set(found.values()) - derived_ids() <= {None, build_id(WORKLOADS / "liba.so")}
    assert not any(found[path] for path in paths[:7])
    assert result["store"]["finished"] and hottest() == "hot_libb"


def test_a_file_truncated_while_it_is_read():
    script = ("import mmap, os, sys\n"
              "data = open(sys.argv[1], 'rb').read()\n"
              "for i in range(2000):\n"
              "    with open('victim', 'w+b', 0) as file:\n"
              "        file.write(data)\n"
              "        mmap.mmap(file.fileno(), 1, mmap.MAP_PRIVATE, 5).close()\n"
              "        file.truncate(i * 7 % len(data))\n"
              "with open('victim', 'w+b', 0) as file:\n"
              "    file.write(data)\n"
              "    last = mmap.mmap(file.fileno(), 1, mmap.MAP_PRIVATE, 5)\n"
              "    sum(range(10 ** 7))\n")
    path = elves.save(elves.with_note_outside_segments("liba.so"), "whole")
    assert record(sys.executable, "-c", script, path)["store"]["finished"]
    ids = [m.id for m in mappings() if "/victim" in m.path]
    assert len(ids) == 2001 and ids[-1] and set(ids) <= {None, ids[-1]}
    stored, = Path("home").glob("**/victim/*/elf")
    assert "hot_liba" in run("readelf", "-s", stored).stdout


def test_names_stay_text():
    name = os.fsdecode(b"a\nb\x1b[31m\xff\xc2\x9b\"'$(x)\xc3\xa9")
    path = elves.install("alpha", name)
    result = record("-o", name + ".data", "sh", "-c", '"$0"; rm "$0"', path)
    texts = [result["stderr"], run(BIDREC, "list", name + ".data").stdout,
             run(BIDREC, "list", "--mappings", name + ".data").stdout,
             run(BIDREC, f"./{name}", status=127).stderr, result["output"],
             *(b["path"] for b in json.loads(run(BIDREC, "list", "--json", name + ".data",
                                                 errors="strict").stdout)["binaries"]
               if b["id"] == build_id(WORKLOADS / "alpha"))]
    assert len(texts) == 6
    for text in texts:
        assert r"a\x0ab\x1b[31m\xff\xc2\x9b" in text and "é" in text and "\x1b" not in text
    assert "hot_alpha" in run("perf", "report", "--stdio", "-i", name + ".data").stdout


@pytest.mark.main
@pytest.mark.parametrize("depth, length", [
    (15, 250), pytest.param(30, 250, marks=pytest.mark.bpf), (1500, 1)])
def test_long_paths(depth, length):
    """Past PATH_MAX, a side-band record has neither the path nor the inode."""
    name = "d" * length
    script = ("import os, shutil\n"
              f"for _ in range({depth}): os.mkdir('{name}'); os.chdir('{name}')\n"
              f"shutil.copy('{WORKLOADS}/alpha', 'app'); os.execv('./app', ['app', '500'])")
    try:
        record(sys.executable, "-c", script)
    finally:
        run("rm", "-rf", name)
    assert build_id(WORKLOADS / "alpha") in {mapping.id for mapping in mappings()}
    assert symbols()["hot_alpha"] > 100
