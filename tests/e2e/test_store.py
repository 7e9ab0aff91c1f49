# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""The symbol store and bundles."""
import os
import shutil
from pathlib import Path

import pytest

import elves
from harness import SPIN, WORKLOADS, build_id, hottest, perf, record, recorder, run, start


def entry(binary, store="home/.debug"):
    id = build_id(binary)
    return Path(store, ".build-id", id[:2], id[2:], "elf")


def test_an_entry_is_a_private_copy():
    record(SPIN)
    assert entry(SPIN).read_bytes() == SPIN.read_bytes()
    assert entry(SPIN).stat().st_nlink == 1 and not entry(SPIN).stat().st_mode & 0o077
    assert f"{build_id(SPIN)} {SPIN}" in run("perf", "buildid-cache", "--list").stdout


def test_what_is_there_is_left_alone():
    assert record("-e", "cpu-clock:u", SPIN)["store"]["files_added"] >= 3
    before = entry(SPIN).stat()
    assert record("-e", "cpu-clock:u", SPIN)["store"]["files_added"] == 0
    assert entry(SPIN).stat().st_ino == before.st_ino


@pytest.mark.host
@pytest.mark.parametrize("name", ["spin", "noid"])
def test_a_warm_store_costs_no_copy(name, source):
    """A shell's count of bytes includes those of the programs that it has waited for."""
    size = 20 << 20
    elves.save((WORKLOADS / name).read_bytes() + bytes(size), "large")
    record("./large")
    counts = run("sh", "-c", '"$@"; cat /proc/$$/io', "-", *recorder("./large")).stdout
    assert int(counts.split("wchar:")[1].split()[0]) < size / 2
    os.remove("large")
    assert hottest() == f"hot_{name}"


def test_a_process_that_was_never_sampled_is_left_out():
    record("-F", "2", "sh", "-c", f"{WORKLOADS}/alpha 0; {SPIN} 1200")
    assert entry(SPIN).exists() and not entry(WORKLOADS / "alpha").exists()


def test_choosing_and_declining():
    record("-N", SPIN)
    assert not os.path.exists("home/.debug")
    assert "--buildid-dir 'my store'" in record("--buildid-dir", "my store", SPIN)["stderr"]
    assert entry(SPIN, "my store").exists()


def test_the_limit():
    result = record("--store-limit", "100 KiB", SPIN)
    assert entry(SPIN).exists() and result["store"]["bytes_added"] <= 100 << 10
    assert result["store"]["over_limit"] and "--store-limit" in result["stderr"]


def test_a_full_binary_joins_its_stripped_twin():
    run("strip", "-o", "stripped", SPIN)
    record("./stripped")
    record("sh", "-c", f"cp {SPIN} full; ./full; rm full")
    assert hottest() == "hot_spin"


@pytest.mark.threaded
def test_concurrent_recorders():
    paths = [elves.install("alpha", f"copy{i}/app") for i in range(4)]
    for process in [start(*recorder("-q", "-o", f"{path}.data", path)) for path in paths]:
        assert process.wait() == 0
    assert entry(WORKLOADS / "alpha").read_bytes() == (WORKLOADS / "alpha").read_bytes()
    assert not list(Path("home").glob("**/.new-*"))


def test_a_link_in_the_store_is_not_followed():
    path = elves.install("alpha", "app")
    os.makedirs("home/.debug")
    os.mkdir("outside")
    os.symlink(Path.cwd() / "outside", f"home/.debug/{Path(path).parts[1]}")
    record("sh", "-c", "./app; rm app")
    assert not os.listdir("outside") and hottest() == "hot_alpha"


def test_a_fifo_at_the_path_blocks_nothing():
    elves.save(elves.with_note_outside_segments("alpha"), "app")
    result = record("sh", "-c", "./app 0; rm app; mkfifo app")
    assert result["store"]["finished"] and not result["missing_ids"]["no_answer"]


def test_an_unwritable_store_does_not_end_the_recording():
    Path("file").touch()
    result = record("--buildid-dir", "file/store", SPIN)
    assert result["store"]["unwritten"] and "Not a directory" in result["stderr"]
    assert hottest() == "hot_spin"


@pytest.fixture
def report_of_two_builds():
    record("--bundle", "bundle", "sh", "-c",
           f"cp {WORKLOADS}/alpha app; ./app; cp {WORKLOADS}/beta app; ./app; rm app")
    report = perf("report", "-q", "--stdio")
    assert "hot_alpha" in report and "hot_beta" in report
    return report


@pytest.mark.needs("tar", "bzip2")
def test_perf_archive(report_of_two_builds):
    run("perf", "archive")
    shutil.rmtree("home/.debug")
    assert "hot_alpha" not in perf("report", "-q", "--stdio")
    os.mkdir("home/.debug")
    run("tar", "xf", "perf.data.tar.bz2", "-C", "home/.debug")
    assert perf("report", "-q", "--stdio") == report_of_two_builds


@pytest.mark.threaded
def test_a_bundle_can_be_moved(report_of_two_builds):
    shutil.rmtree("home/.debug")
    os.rename("bundle", "elsewhere")
    report = run("perf", "--buildid-dir", Path.cwd() / "elsewhere", "report", "-q", "--stdio",
                 "-i", "perf.data").stdout
    assert report == report_of_two_builds


@pytest.mark.host
@pytest.mark.needs("debuginfod")
@pytest.mark.root
def test_debuginfod_serves_a_bundle():
    """In a network namespace of its own, because it listens on every address."""
    record("--bundle", "bundle", SPIN)
    fetch = (f"import time, urllib.request\n"
             f"for _ in range(300):\n"
             f"  try: urllib.request.build_opener(urllib.request.ProxyHandler({{}})).open("
             f"'http://127.0.0.1:8002/buildid/{build_id(SPIN)}/executable'); break\n"
             f"  except OSError: time.sleep(0.1)\n"
             f"else: exit(1)")
    run("unshare", "--net", "--pid", "--fork", "sh", "-c",
        'ip link set lo up; debuginfod -d index -F bundle >log 2>&1 & python3 -c "$0"', fetch)
