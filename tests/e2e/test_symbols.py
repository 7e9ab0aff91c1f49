# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""The right id and the right names, in the cases where a path is not enough."""
import os
import shutil
from pathlib import Path

import pytest

import elves
from harness import (LAG, SPIN, STEPS, WORKLOADS, attach, build_id, derived_ids, finish, hottest,
                     mappings, pause, perf, record, recorder, release, run, samples, start,
                     start_paused, start_recorder, stop, summary, symbols, wait_for)

LIBA, LIBB = WORKLOADS / "liba.so", WORKLOADS / "libb.so"
ALPHA, BETA = WORKLOADS / "alpha", WORKLOADS / "beta"


def ids_at(path):
    return {mapping.id for mapping in mappings() if mapping.path.startswith(str(path))}


def check_both_builds(reader="perf"):
    by_process = {}
    for sample in samples(reader=reader):
        if sample.symbol.startswith("hot_"):
            by_process.setdefault(sample.pid, set()).add(sample.symbol)
    assert sorted(map(len, by_process.values())) == [1, 1]
    hot = set.union(*by_process.values())
    report = perf("report", "--stdio", reader=reader)
    assert len(hot) == 2 and all(name in report for name in hot)


@pytest.mark.main
@pytest.mark.parametrize("replace", ["cp", "cp -p", "install"])
@pytest.mark.threaded
def test_two_builds_at_one_path(reader, replace):
    record("sh", "-c", f"{replace} {ALPHA} app; ./app; {replace} {BETA} app; ./app; rm app")
    assert ids_at(Path.cwd() / "app") == {build_id(ALPHA), build_id(BETA)}
    check_both_builds(reader)


def test_a_library_rewritten_in_place_between_loads():
    path = elves.install("liba.so", "plugin.so")
    record(STEPS, f"load={path}", "spin=150", "unload", f"shell=cp -p {LIBB} {path}",
           f"load={path}", "spin=150")
    order = [s.symbol for s in samples() if s.symbol.startswith("hot_")]
    assert order == sorted(order) and order.count("hot_liba") > 50 < order.count("hot_libb")


@pytest.mark.bpf
def test_a_rewrite_that_leaves_every_timestamp(tmpfs):
    """Writing through a shared mapping of a tmpfs file need not move its times."""
    path, other = elves.install("spin", tmpfs / "app"), os.urandom(20)
    rewrite = (f"import mmap; f = open('{path}', 'r+b'); m = mmap.mmap(f.fileno(), 0); "
               f"at = m.find(bytes.fromhex('{build_id(SPIN)}')); m[at:at + 20] = {other!r}")
    Path("rewrite.py").write_text(rewrite)
    record("sh", "-c", f"{path} 0; python3 rewrite.py; {path} 0")
    assert ids_at(path) == {build_id(SPIN), other.hex()}


@pytest.mark.main
@pytest.mark.brief
def test_deleted_straight_after_it_ran():
    elves.install("alpha", "app")
    record("sh", "-c", f"./app {100 * LAG}; rm app")
    assert hottest() == "hot_alpha"


def test_overwritten_after_the_recording():
    path = elves.install("alpha", "app")
    record(path)
    Path(path).write_bytes(BETA.read_bytes())
    assert hottest() == "hot_alpha"


@pytest.mark.main
@pytest.mark.root
def test_attaching_after_an_upgrade():
    path = elves.install("liba.so", "lib.so")
    target = start_paused(f"load={path}", "pause", "spin=200")
    os.rename(elves.install("libb.so", "new.so"), path)
    finish(attach(target), target)
    assert ids_at(path) == {build_id(LIBA)} and hottest() == "hot_liba"


@pytest.mark.main
def test_memfd(reader):
    record(STEPS, f"memfd-exec={ALPHA}")
    assert ids_at("/memfd:") == {build_id(ALPHA)} and hottest(reader=reader) == "hot_alpha"
    assert not list(Path.cwd().parent.glob("**/escaped*"))


def container(path, source=ALPHA):
    """A shell line that runs `source` as `path`, in namespaces that end with it."""
    return ["unshare", "--mount", "--pid", "--fork", "--mount-proc", "sh", "-c",
            f"mount -t tmpfs none {Path(path).parent} && cp {source} {path} && {path}"]


@pytest.mark.main
@pytest.mark.root
def test_container():
    path = elves.install("beta", "root/app")
    record(*container(path))
    assert ids_at(path) == {build_id(ALPHA)} and hottest() == "hot_alpha"


@pytest.mark.main
@pytest.mark.root
@pytest.mark.brief
def test_nested_pid_namespaces():
    path = elves.install("beta", "root/app")
    start("sh", "-c", f"while :; do {SPIN} 5; done")
    run("unshare", "--pid", "--fork", "--mount-proc", *recorder(*container(path)))
    assert hottest() == "hot_alpha" and max(sample.pid for sample in samples()) < 50
    assert not ids_at(SPIN)


@pytest.mark.root
def test_a_time_namespace():
    run("unshare", "--time", "--monotonic", "-1", "--fork", *recorder(SPIN))
    assert hottest() == "hot_spin"


@pytest.mark.root
@pytest.mark.parametrize("attached", [False, True])
def test_overlay(attached):
    elves.save(elves.with_note_outside_segments("liba.so"), "lib.so")
    for folder in ("lower", "upper", "work", "merged"):
        os.mkdir(folder)
    os.rename("lib.so", "lower/lib.so")
    command = ["unshare", "--mount", "sh", "-c",
               "mount -t overlay none -o lowerdir=lower,upperdir=upper,workdir=work merged && "
               f"exec {STEPS} load=merged/lib.so {'pause' * attached} spin=200"]
    if attached:
        target = start_paused(*command[1:], program=command[0])
        finish(attach(target), target)
    else:
        record(*command)
    assert ids_at(Path.cwd() / "merged/lib.so") == {build_id(LIBA)} and hottest() == "hot_liba"


@pytest.mark.root
def test_chroot():
    elves.install("static", "root/bin/sh")
    record("chroot", "root", "/bin/sh")
    shutil.rmtree("root")
    assert hottest() == "hot_static"


@pytest.mark.main
@pytest.mark.parametrize("cached", [True, False])
@pytest.mark.parametrize("layout", [elves.with_far_note, elves.with_note_outside_segments])
def test_notes_in_odd_places(layout, cached):
    path = elves.save(layout("alpha"), "app")
    assert build_id(path) == build_id(ALPHA)
    if not cached:
        elves.evict(path)
    record("sh", "-c", "./app; rm app")
    assert ids_at(path) == {build_id(ALPHA)} and hottest() == "hot_alpha"


@pytest.mark.needs("patchelf")
def test_patchelf():
    path = elves.install("liba.so", "lib.so")
    run("patchelf", "--set-rpath", "/long" * 2000, path)
    elves.evict(path)
    record(STEPS, f"load={path}", "spin=200", f"shell=rm {path}")
    assert ids_at(path) == {build_id(LIBA)} and hottest() == "hot_liba"


@pytest.mark.main
@pytest.mark.parametrize("name", ["id8", "id16", "id32"])
def test_id_sizes(reader, name):
    path = elves.install(name, "app")
    record("sh", "-c", "./app; rm app")
    assert ids_at(path) == {build_id(WORKLOADS / name)} and hottest(reader=reader) == f"hot_{name}"


@pytest.mark.parametrize("first, second", [("noid", "alpha"), ("alpha", "noid")])
def test_no_id_never_takes_another(reader, first, second):
    result = record("sh", "-c", f"install {WORKLOADS / first} app; ./app; "
                    f"install {WORKLOADS / second} app; ./app")
    assert result["ids"]["derived"] == 1
    check_both_builds(reader)
    pid = next(sample.pid for sample in samples() if sample.symbol == "hot_noid")
    own = [m for m in mappings(reader=reader) if m.pid == pid and "/app" in m.path]
    assert {mapping.id for mapping in own} == derived_ids() != set()


@pytest.mark.root
@pytest.mark.parametrize("options", [[], ["-N"]])
def test_no_id_in_a_container_never_gets_the_hosts_names(options):
    path = elves.install("beta", "root/app")
    record(*options, *container(path, WORKLOADS / "noid"))
    assert "hot_beta" not in symbols() and ("hot_noid" in symbols()) == (not options)


@pytest.mark.main
def test_libraries_in_an_archive(reader):
    first, second = elves.archive(LIBA, LIBB)
    record(STEPS, f"load={LIBA}", f"map=app.apk,{first}", "spin=150", f"map=app.apk,{second}",
           "spin=150", "shell=rm app.apk")
    assert ids_at(Path.cwd() / "app.apk") == {build_id(LIBA), build_id(LIBB)}
    found = symbols(reader=reader)
    assert found["hot_liba"] > 50 < found["hot_libb"]


def test_a_library_appended_to_another_elf():
    elves.save(elves.image("alpha").ljust(1 << 20, b"\0") + elves.image("libb.so"), "both")
    record(STEPS, f"load={LIBA}", f"map=both,{1 << 20}", "spin=200")
    assert ids_at(Path.cwd() / "both") == {build_id(LIBB)} and hottest() == "hot_libb"


def record_moved_text(library, how, attached):
    steps = [f"load={library}", f"copy-text={how}", "pause", "spin=300"]
    if attached:
        target = start_paused(*steps)
        finish(attach(target), target)
    else:
        record(STEPS, *steps, input="")
    return summary()["ids"]["moved_text"]


@pytest.mark.main
@pytest.mark.parametrize("attached", [False, True])
@pytest.mark.parametrize("how", ["copy", "writable", "mremap", "memfd"])
def test_moved_text(how, attached):
    moved = record_moved_text(WORKLOADS / "libwide.so", how, attached)
    unseen = how == "mremap" and not attached and summary()["source"] == "sideband"
    assert moved == (not unseen) and hottest() == "hot_libwide"


@pytest.mark.guest
@pytest.mark.parametrize("attached", [False, True])
def test_text_on_huge_pages(attached, sysctl):
    sysctl("vm/nr_hugepages", 4)
    moved = record_moved_text(WORKLOADS / "libwide.so", "huge", attached)
    assert moved == 1 and hottest() == "hot_libwide"


@pytest.mark.parametrize("attached", [pytest.param(False, marks=pytest.mark.bpf), True])
def test_text_that_differs_is_not_attributed(attached):
    """It is put in place by mremap, of which there is no side-band record."""
    moved = record_moved_text(WORKLOADS / "libwide.so", "patched", attached)
    assert moved == 0 and "hot_libwide" not in symbols()


def test_a_changed_file_gets_no_id_rather_than_a_wrong_one():
    """The loader looks only after the program has gone, and another has its inode."""
    elves.save(elves.with_note_outside_segments("alpha"), "app")
    elves.save(elves.with_note_outside_segments("beta"), "next")
    process = start_recorder(STEPS, "pause", "shell=./app 100; cp -p next app", "pause")
    pause(process)
    with stop(process):
        release(process)
        pause(process)
    finish(process, process)
    assert ids_at(Path.cwd() / "app") == {None} and "hot_beta" not in symbols()
    assert summary()["missing_ids"]["changed"] + summary()["missing_ids"]["gone"] == 1


def test_attaching_after_the_main_thread_has_ended():
    script = ("import ctypes, sys, threading\n"
              f"hot = ctypes.CDLL('{LIBA}').outer\n"
              "threading.Thread(target=lambda: (sys.stdin.readline(), hot(200))).start()\n"
              "print('ready', flush=True); ctypes.CDLL(None).pthread_exit(0)")
    target = start_paused("-c", script, program="python3")
    wait_for(lambda: "zombie" in Path(f"/proc/{target.pid}/status").read_text())
    finish(attach(target), target)
    assert hottest() == "hot_liba"
