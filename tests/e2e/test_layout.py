# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Holds the code to the layers that docs/development.md lists."""
import collections
import functools
import graphlib
import re
from pathlib import Path

import pytest

from harness import BUILD, ROOT, run

pytestmark = [pytest.mark.host, pytest.mark.plain]
USER = ROOT / "user"


def includes(path):
    return re.findall(r'^#include ["<](.*)[">]', path.read_text(), re.M)


def test_includes_point_down():
    rows = re.findall(r"^\| (`user/.*?) \|", (ROOT / "docs/development.md").read_text(), re.M)
    depths = {name: depth for depth, row in enumerate(rows)
              for name in re.findall(r"user/(\w+)/", row)}
    assert set(depths) == {path.parent.name for path in USER.glob("*/*.c")}
    pairs = {(path, name.split("/")[0]) for path in USER.glob("*/*.[ch]")
             for name in includes(path) if "/" in name and (USER / name).exists()}
    assert len(pairs) > 200
    assert not [(path, folder) for path, folder in pairs
                if folder != path.parent.name and depths[folder] <= depths[path.parent.name]]


@pytest.mark.parametrize("pattern, owner", [(r"zstd\.h", "perfdata"), (r"(g|lib)elf\.h", "elf"),
                                            (r"elfutils/", "elf"), (r"bpf/", "capture")])
def test_a_library_has_one_user(pattern, owner):
    assert {owner} == {path.parent.name for path in USER.glob("*/*.[ch]")
                       if any(re.match(pattern, name) for name in includes(path))}


@functools.cache
def all_symbols(option):
    objects = [BUILD / path.relative_to(ROOT).with_suffix(".o") for path in USER.glob("*/*.c")]
    found = collections.defaultdict(set)
    for line in run("nm", "-gA", option, *filter(Path.exists, objects)).stdout.splitlines():
        found[line.rsplit(":", 1)[0]].add(line.split()[-1])
    return found


def symbols(path, option):
    return all_symbols(option)[str(BUILD / path.relative_to(ROOT).with_suffix(".o"))]


def test_no_two_files_need_each_other():
    sources = [path for path in USER.glob("*/*.c") if path.stem != "compress_none"]
    owners = {name: path for path in sources for name in symbols(path, "--defined-only")}
    needs = {path: {owners[name] for name in symbols(path, "-u") if name in owners}
             for path in sources}
    assert len(list(graphlib.TopologicalSorter(needs).static_order())) > 100


def test_the_model_does_no_io():
    used = set().union(*(symbols(path, "-u") for path in USER.glob("model/*.c")))
    assert "free" in used
    assert not [name for name in used
                if re.search(r"open|read|write|stat$|clock|^log_|^proc_|syscall", name)
                and "thread" not in name]
