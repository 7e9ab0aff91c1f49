# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""The best symbols that can be had reach the store, and what does not is named."""
import os
import re
import shutil
from pathlib import Path

import pytest

import elves
from harness import (SPIN, STEPS, WORKLOADS, build_id, hot_names, in_own_mounts, perf, record,
                     record_late, recorder, run, summary, symbols)


def has_lines(**where):
    """Whether perf gives the hot function's source line."""
    return "spin.c:" in perf("report", "--stdio", "--sort", "sym,srcline", quiet=False, **where)


def record_briefly(*arguments):
    return record("-e", "cpu-clock:u", "-F", "200", *arguments, 100)


@pytest.mark.main
@pytest.mark.parametrize("carrier", ["bundle", "archive"])
def test_a_binary_with_no_id_travels(source, reader, carrier):
    record("--strict", "--bundle", "bundle", elves.install("noid", "app"), 60)
    if carrier == "archive":
        run("perf", "archive")
        shutil.rmtree("bundle")
        os.mkdir("bundle")
        run("tar", "xf", "perf.data.tar.bz2", "-C", "bundle")
    os.remove("app")
    shutil.rmtree("home/.debug")
    os.rename("bundle", "home/.debug")
    assert hot_names(reader=reader) == {"noid"}


@pytest.mark.parametrize("program", ["noid", "alpha"])
@pytest.mark.parametrize("trouble", [["--store-limit", "1K"], ["--buildid-dir", "file/store"]])
def test_trouble_with_the_store_is_no_worse_than_none(source, program, trouble):
    Path("file").touch()
    path = elves.install(program, "app")
    result = record("--strict", *trouble, path, 60, status=125)
    assert hot_names() == {program} and "--strict" in result["error"]
    assert f"left {path} out of" in result["stderr"]
    assert path in {file["path"] for file in result["store"]["left_out"] if file["binary"]}


@pytest.mark.root
def test_a_store_on_a_full_disk(source):
    in_own_mounts('mkdir mnt; mount -t tmpfs -o size=64k none mnt; head -c 64k /dev/zero >mnt/fill;'
                  '"$@"', *recorder("--buildid-dir", "mnt/store", elves.install("noid", "app"), 60))
    assert hot_names() == {"noid"}


def test_strict_names_a_binary_that_was_gone(source):
    path = elves.install("alpha", "app")
    result = record_late("shell=./app 60; rm app", options=["--strict"], status=125)
    assert path in result["error"]


def test_strict_asks_only_for_the_bundle():
    Path("file").touch()
    record("--strict", "--buildid-dir", "file/store", "--bundle", "bundle", SPIN, 60)


@pytest.mark.parametrize("order", [("lean", "full"), ("full", "lean"), ("bare", "lean", "full")])
def test_the_richest_copy_wins(order):
    run("sh", "-c", f"cp {SPIN} full; strip -g -o lean full; strip -o bare full")
    for name in order:
        record_briefly(f"./{name}")
        os.remove(name)
    assert has_lines()


@pytest.mark.parametrize("program", ["alpha", "noid"])
@pytest.mark.parametrize("strip", ["--strip-all", "--strip-debug"])
@pytest.mark.parametrize("debug", ["out/app.dbg", "out/.debug/symbols"])
def test_a_debug_file_by_its_link(reader, program, strip, debug):
    elves.split(elves.install(program, "out/app"), debug, strip=strip)
    record_briefly("out/app")
    shutil.rmtree("out")
    assert hot_names(reader=reader) == {program} and has_lines(reader=reader)


@pytest.mark.root
@pytest.mark.parametrize("program, by", [("alpha", "id"), ("id32", "id"), ("noid", "path")])
@pytest.mark.parametrize("in_container", [False, True])
def test_an_installed_debug_file(program, by, in_container):
    path = elves.install(program, "app")
    id = by == "id" and re.search(r"Build ID: (\w+)", run("readelf", "-n", path).stdout)[1]
    elves.split(path, f"debug/.build-id/{id[:2]}/{id[2:]}.debug" if id else f"debug{path}.dbg",
                link=not id)
    os.makedirs("/usr/lib/debug", exist_ok=True)
    install = ["unshare", "--mount", "sh", "-ec", 'mount --bind debug /usr/lib/debug; "$@"', "-"]
    run(*(recorder(*install, path) if in_container else install + recorder(path)))
    assert hot_names() == {program}


def test_a_debug_file_of_another_build_is_refused():
    for name in ("fixed1", "fixed2"):
        elves.split(elves.install(name, f"{name}/app"), f"{name}/app.debug")
    os.rename("fixed2/app.debug", "fixed1/app.debug")
    record_briefly("fixed1/app")
    shutil.rmtree("fixed1")
    assert not hot_names() and sum(symbols().values()) > 5


def test_a_debug_file_that_is_installed_later():
    elves.split(elves.install("alpha", "out/app"), "package/app.dbg")
    record_briefly("out/app")
    assert not hot_names()
    os.rename("package/app.dbg", "out/app.dbg")
    record_briefly("out/app")
    shutil.rmtree("out")
    assert hot_names() == {"alpha"} == hot_names(file="perf.data.old")


def add_debugdata(path):
    run("sh", "-ec", 'objcopy --only-keep-debug "$0" mini; objcopy -S -K middle -K hot_alpha mini; '
        'xz mini; strip "$0"; objcopy --add-section .gnu_debugdata=mini.xz "$0"; rm mini.xz', path)
    return path


@pytest.mark.needs("xz")
def test_debugdata_and_then_the_full_build(reader):
    record_briefly(add_debugdata(elves.install("alpha", "app")))
    os.remove("app")
    assert hot_names(reader=reader) == {"alpha"}
    record_briefly("-o", "full.data", WORKLOADS / "alpha")
    assert has_lines(reader=reader)


@pytest.mark.needs("xz")
def test_debugdata_hides_no_exported_function(reader):
    path = add_debugdata(elves.install("liba.so", "lib.so"))
    record(STEPS, f"load={path}", "spin=60", f"shell=rm {path}")
    assert hot_names(reader=reader) == {"liba"}


@pytest.mark.host
@pytest.mark.needs("dwz")
@pytest.mark.parametrize("separate", [False, True])
def test_a_dwz_file(separate):
    paths = [elves.install(name, f"out/{name}") for name in ("alpha", "beta")]
    run("dwz", "-m", Path.cwd() / "out/common.dwz", *paths)
    if separate:
        elves.split(paths[0], "out/alpha.dbg")
    record_briefly("--bundle", "bundle", paths[0])
    shutil.rmtree("out")
    id = build_id(WORKLOADS / "alpha")
    entry = Path("bundle/.build-id", id[:2], id[2:], "debug" if separate else "elf")
    dump = run("readelf", "--debug-dump=info,follow-links", entry, status=None)
    assert re.search(r"alt indirect string.*milliseconds", dump.stdout), dump.stderr
    assert record_briefly(WORKLOADS / "alpha") and summary()["ids"]["derived"] == 1
