# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""An id is no proof of contents, and neither is an inode."""
import json
import os
import shutil
from pathlib import Path

import pytest

import elves
from harness import (BIDREC, LAG, ROOT, SPIN, STEPS, WORKLOADS, build_id, derived_ids, finish,
                     hot_names, hottest, in_own_mounts, mappings, pause, record, record_late,
                     recorder, run, samples, start_recorder, summary, symbols)

pytestmark = pytest.mark.usefixtures("source")
FIXED1, FIXED2 = WORKLOADS / "fixed1", WORKLOADS / "fixed2"


def names_by_program(**where):
    return {(s.comm, s.symbol[4:]) for s in samples(**where) if s.symbol.startswith("hot_")}


def ids_of(name, **where):
    return {m.id for m in mappings(**where) if Path(m.path).name.startswith(name)}


@pytest.mark.main
@pytest.mark.parametrize("pair", ["fixed", "long"])
def test_two_programs_with_one_id(reader, pair):
    one, two = (elves.install(f"{pair}{n}", f"{pair}{n}") for n in (1, 2))
    assert build_id(one) == build_id(two)
    record("sh", "-c", f"{one} 60; {two} 60; rm {one} {two}")
    assert names_by_program(reader=reader) == {(f"{pair}{n}", f"{pair}{n}") for n in (1, 2)}
    assert ids_of(f"{pair}1") == {build_id(WORKLOADS / f"{pair}1")}
    assert ids_of(f"{pair}2") == derived_ids() != set()
    assert run(BIDREC, "list").stdout.count("(derived id)") == 1


def test_each_recording_keeps_its_own_names():
    for number, name in enumerate(["fixed1", "fixed2", "fixed1", "fixed2"]):
        result = record("-o", f"{number}.data", elves.install(name, "app"), 60)
        os.remove("app")
    assert [hot_names(file=f"{number}.data") for number in range(4)] == [{"fixed1"}, {"fixed2"}] * 2
    assert result["store"]["files_added"] == 0


def test_libraries_with_one_short_id_at_one_address():
    record(STEPS, f"load={WORKLOADS}/libfixed1.so", "spin=60", "unload",
           f"load={WORKLOADS}/libfixed2.so", "spin=60")
    order = [s.symbol for s in samples() if s.symbol.startswith("hot_")]
    assert order == sorted(order) and set(order) == {"hot_libfixed1", "hot_libfixed2"}


@pytest.mark.parametrize("program, change", [
    ("id2", []), ("alpha", ["--rename-section", ".note.gnu.build-id=.note.other"])])
def test_an_id_that_perf_cannot_read(program, change):
    run("objcopy", *change, WORKLOADS / program, "app")
    record("--strict", "sh", "-c", f"./app {60 * LAG}; rm app")
    assert hot_names() == {program}


def test_the_first_to_use_an_id_keeps_it_before_it_is_stored():
    """The first recorder has seen its program, and has not yet had a sample of it."""
    os.mkfifo("control")
    first = start_recorder("-D", "-1", "--control", "fifo:control", STEPS,
                           f"load={WORKLOADS}/libfixed1.so", "pause", "spin=300")
    pause(first)
    run(*recorder("-o", "second.data", STEPS, f"load={WORKLOADS}/libfixed2.so", "spin=60"))
    Path("control").write_text("enable\n")
    finish(first, first)
    assert hot_names() == {"libfixed1"} and hot_names(file="second.data") == {"libfixed2"}


@pytest.mark.needs("patchelf")
def test_patchelf_moves_the_code_and_keeps_the_id(reader):
    record("-o", "built.data", WORKLOADS / "nopie", 60)
    path = elves.install("nopie", "installed")
    run("patchelf", "--set-rpath", "/long" * 2000, path)
    record("sh", "-c", "./installed 60; rm installed")
    assert hottest(reader=reader) == hottest(file="built.data", reader=reader) == "hot_nopie"


def test_the_real_id_is_kept_where_it_is_enough():
    record(SPIN, 60)
    run("sh", "-c", f"cp {SPIN} copy; strip -o stripped {SPIN}; strip -g -o lean {SPIN}")
    record("sh", "-c", "./copy 60; ./stripped 60; ./lean 60; rm copy stripped lean")
    assert names_by_program() == {(name, "spin") for name in ("copy", "stripped", "lean")}
    assert not derived_ids()


def test_stripped_builds_that_differ_only_in_their_debug_files():
    for name in ("fixed1", "fixed2"):
        elves.split(elves.install(name, f"out/{name}"), f"out/{name}.dbg")
    record("sh", "-c", "out/fixed1 100; out/fixed2 100")
    shutil.rmtree("out")
    assert names_by_program() == {("fixed1", "fixed1"), ("fixed2", "fixed2")}


@pytest.mark.parametrize("program, names", [("fixed1", {"fixed1"}), ("fixed2", set())])
def test_a_program_that_is_gone_gets_only_its_own_entry(source, program, names):
    record(FIXED1, 30)
    elves.install(program, "app")
    record_late("shell=./app 60; rm app")
    assert hot_names() == (names if source == "bpf" else set())


def test_a_program_that_is_gone_gets_no_later_entry():
    elves.install("fixed1", "app")
    record_late("shell=./app 60; rm app")
    record("-o", "later.data", FIXED2, 60)
    assert not hot_names() and hot_names(file="later.data") == {"fixed2"}


def test_no_store_is_no_excuse():
    record(FIXED1, 30)
    record("-N", FIXED2, 60)
    assert "fixed1" not in hot_names()


def test_a_full_store_leaves_both_at_their_paths():
    record("--store-limit", "0", "sh", "-c", f"{FIXED1} 60; {FIXED2} 60")
    record("-o", "later.data", FIXED1, 60)
    assert names_by_program() == {("fixed1", "fixed1"), ("fixed2", "fixed2")}
    assert hot_names(file="later.data") == {"fixed1"}


@pytest.mark.parametrize("overwritten", ["before", "after"])
def test_perfs_hard_link(overwritten):
    path = elves.install("alpha", "app")
    run("perf", "buildid-cache", "--add", path)
    assert os.stat(path).st_nlink == 2
    if overwritten == "before":
        Path(path).write_bytes(elves.image("beta"))
    record(elves.install("alpha", "again") if overwritten == "before" else path, 60)
    for name in Path().glob("a[pg]*"):
        name.write_bytes(elves.image("beta"))
    assert hot_names() == {"alpha"} and not derived_ids()


IMAGES = """
    for n in 1 2; do
        mkdir -p tree$n mnt && cp "$1/noid$n" tree$n/app && head -c 100k /dev/zero >>tree$n/app
        SOURCE_DATE_EPOCH=1000000000 mksquashfs tree$n $n.img -quiet -no-progress -noI -noD -noF
    done
    shift"""


@pytest.mark.root
@pytest.mark.host
@pytest.mark.needs("mksquashfs")
@pytest.mark.parametrize("how", ["in turn", "together", "late"])
def test_images_with_the_same_inodes_and_times(how):
    def job(n):
        return f"mount -o loop,ro {n}.img mnt; mnt/app 100; sleep 0.1; umount mnt; sleep 0.1"

    late = f"kill -STOP \\$PPID; {job(1)}; mount -o loop,ro 2.img mnt; kill -CONT \\$PPID; sleep .3"
    script = {"in turn": f'"$@" sh -c "{job(1)}"; "$@" sh -c "{job(2)}"',
              "together": f'"$@" sh -c "{job(1)}; {job(2)}"', "late": f'"$@" sh -c "{late}"'}[how]
    in_own_mounts(f"{IMAGES}; {script}", WORKLOADS, *recorder())
    order = [s.symbol[4:] for s in samples() if s.symbol.startswith("hot_")]
    assert order == sorted(order) and len(samples()) > 100
    assert set(order) == {"in turn": {"noid2"}, "together": {"noid1", "noid2"}, "late": set()}[how]


@pytest.mark.root
@pytest.mark.host
@pytest.mark.needs("mkfs.btrfs")
@pytest.mark.parametrize("flip", ["mv mnt/cur mnt/old; mv mnt/next mnt/cur",
                                  "mv mnt/cur mnt/old; ln -s next mnt/cur", "touch mnt/cur/log"])
def test_btrfs_subvolumes_with_the_same_inodes(flip):
    in_own_mounts(f"""truncate -s 120M img; mkfs.btrfs -q img; mkdir mnt; mount -o loop img mnt
        btrfs -q subvolume create mnt/cur; btrfs -q subvolume create mnt/next
        cp {WORKLOADS}/noid1 mnt/cur/app; cp {WORKLOADS}/noid2 mnt/next/app; sleep 0.1
        "$@" sh -c 'kill -STOP $PPID; mnt/cur/app 60; {flip}; kill -CONT $PPID'""", *recorder())
    assert hot_names() == ({"noid1"} if "touch" in flip else set()) and len(samples()) > 100


@pytest.mark.parametrize("change", ["chmod 700", "ln -f -T lib.so", "chown 0"])
def test_a_library_in_use_whose_metadata_changes(change):
    path = elves.install("libnoid.so", "lib.so")
    target = "other" if "ln" in change else path
    result = record_late(f"load={path}", f"shell=sleep 0.02; {change} {target} || chmod 700 {path}",
                         "pause", "spin=60", f"shell=rm {path}")
    assert hot_names() == {"libnoid"} and not any(result["missing_ids"].values())


@pytest.mark.parametrize("change", ["chmod 700 app", "touch app", "mv app other; mv other app"])
def test_a_program_that_has_ended_whose_metadata_changes(source, change):
    """Without BPF, nothing tells this from `cp -p`, so the program gets no name."""
    elves.install("noid1", "app")
    record_late(f"shell=./app 60; {change}")
    assert hot_names() == ({"noid1"} if source == "bpf" else set())


def test_a_library_that_is_rewritten_and_loaded_again_unseen():
    path = elves.install("libfixed1.so", "lib.so")
    record_late(f"load={path}", "spin=60", "unload", f"shell=cp -p {WORKLOADS}/libfixed2.so {path}",
                f"load={path}", "pause", "spin=60")
    start = min(sample.time for sample in samples() if "lib.so" in sample.dso)
    assert not [s for s in samples() if s.symbol == "hot_libfixed2" and s.time < start + 0.05]


@pytest.mark.root
@pytest.mark.parametrize("options", ["", ",xino=on"])
@pytest.mark.parametrize("job", ["merged/app 100", "merged/app 100 & chmod 700 merged/app; wait"])
def test_overlayfs_after_a_copy_up(options, job):
    copy_up = "" if "chmod" in job else "chmod 700 merged/app; sleep 0.05;"
    in_own_mounts(f"""mkdir lower top merged; cp {WORKLOADS}/noid1 lower/app
        mount -t tmpfs none top; mkdir top/upper top/work
        mount -t overlay none -o lowerdir=lower,upperdir=top/upper,workdir=top/work{options} merged
        {copy_up} "$@" sh -c '{job}'""", *recorder("--strict", "--summary", "summary.json"))
    assert hot_names() == {"noid1"} and not any(summary()["missing_ids"].values())


@pytest.mark.root
@pytest.mark.host
def test_what_version_1_stored():
    """A recording of version 1 names a binary with no id by its place in the store."""
    run("tar", "-xf", ROOT / "tests/fixtures/version-1.tar.xz")
    programs = {("first", "first"), ("no_id", "no_id")}

    def read(store):
        text = in_own_mounts('mount --bind version-1 /mnt; perf --buildid-dir "$1" script -f '
                             "-i /mnt/perf.data -F comm,ip,sym", store).stdout
        return {(line.split()[0], line.split()[-1][4:]) for line in text.splitlines()
                if " hot_" in line}

    assert read("/mnt/store") == read("/mnt/bundle") == programs
    listed = json.loads(run(BIDREC, "list", "--json", "--buildid-dir", "version-1/store",
                            "version-1/perf.data").stdout)["binaries"]
    assert [binary["path"] for binary in listed if binary["stored"]] == ["/mnt/first"]
    run(BIDREC, "decompress", "version-1/perf.data", "-o", "plain.data")
    assert sum(symbols(file="plain.data").values()) == json.loads(
        Path("version-1/summary.json").read_text())["samples"]

    os.rename("version-1/programs", "programs")
    record("--buildid-dir", "version-1/store", "sh", "-c",
           "cd programs; ./second; ./first; ./no_id")
    shutil.rmtree("programs")
    os.symlink(Path.cwd() / "version-1/store", "home/.debug")
    assert names_by_program() == programs | {("second", "second")}
    assert read("/mnt/store") == programs
