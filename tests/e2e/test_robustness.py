# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Kills, failed writes, slow readers, storms and big targets."""
import os
import random
import re
import resource
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from harness import (BIDREC, SANITIZED, SPIN, STEPS, WORKLOADS, agent_of, attach, build_id,
                     children, finish, hottest, mappings, pause, perf, record, recorder, release,
                     run, samples, start, start_paused, start_recorder, stop, summary, symbols,
                     wait_for)

LIBA, LIBB = WORKLOADS / "liba.so", WORKLOADS / "libb.so"
KILLS = int(os.environ.get("BIDREC_TEST_KILLS", 12))
HEAVY = ["--no-compress", "--call-graph", "dwarf,8192", "--full-dumps"]


def last_sample_time(file="perf.data"):
    text = perf("script", "-G", "-F", "time", file=file, kernel=False)
    return max(map(float, re.findall(r"([\d.]+):", text)), default=0)


@pytest.mark.host
@pytest.mark.parametrize("seed", range(KILLS))
@pytest.mark.lengthy
def test_killed_at_a_random_moment(seed):
    dice = random.Random(seed)
    options = dice.choice([[], ["-g"], HEAVY, ["--call-graph", "dwarf"], ["--mmap-flush", "1"]])
    process = start_recorder(*options, SPIN, 100000)
    wait_for(lambda: "hot_spin" in symbols())
    time.sleep(dice.uniform(0, 1.1))
    process.kill()
    killed = time.monotonic()
    process.wait()
    assert last_sample_time() > killed - 1 and "hot_spin" in symbols()


@pytest.mark.parametrize("delay", [0, 0.002, 0.02])
def test_killed_before_the_first_samples(delay):
    process = start_recorder(SPIN, 100000)
    time.sleep(delay)
    process.kill()
    process.wait()
    assert "cpu-clock" in perf("evlist")


def test_a_copy_taken_while_recording(reader):
    start_recorder("--mmap-flush", "1", SPIN, 1000000)
    wait_for(lambda: os.path.getsize("perf.data") > 6000)
    with open("perf.data", "rb") as growing, open("copy.data", "wb") as copy:
        copy.write(os.read(growing.fileno(), 200))
        time.sleep(0.6)
        shutil.copyfileobj(growing, copy)
    assert "hot_spin" in perf("report", "--stdio", file="copy.data", reader=reader, quiet=False)
    run(BIDREC, "decompress", "copy.data", "-o", "whole.data")
    assert build_id(SPIN) in perf("buildid-list", file="whole.data", reader=reader)


def test_a_killed_directory():
    process = start_recorder("--threads", SPIN, 1000000)
    wait_for(lambda: sum(p.stat().st_size for p in Path("perf.data").glob("data.[1-9]*")) > 3000)
    with stop(process):
        process.kill()
    assert hottest() == "hot_spin"


def has_ended(pid):
    try:
        return ") Z " in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return True


@pytest.mark.host
@pytest.mark.bpf
@pytest.mark.needs("bpftool")
def test_a_kill_before_the_start_leaves_nothing():
    os.mkfifo("unread")
    process = start(*recorder("-o", "unread", "touch", "ran"))

    def programs():
        return {found for path in Path(f"/proc/{process.pid}/fdinfo").iterdir()
                for found in re.findall(r"link_id:\s*\d+\n(?:.*\n)*?prog_id:\s*(\d+)",
                                        run("cat", path, status=None).stdout)}

    loaded = wait_for(lambda: len(found := programs()) == 5 and found)
    helpers = children(process.pid)
    process.kill()
    wait_for(lambda: all(map(has_ended, helpers)))
    wait_for(lambda: all(run("bpftool", "prog", "show", "id", id, status=None).returncode
                         for id in loaded))
    assert len(helpers) == 2 and not os.path.exists("ran")


def check_one_error(result, cause):
    assert cause in result.stderr and result.stderr.count("\n") == 1


@pytest.mark.parametrize("options", [[], HEAVY, ["--threads", "--no-compress"]])
def test_file_size_limit(options):
    limit = 40000 if options else 20000
    result = run(*recorder(*options, SPIN, 1000000), status=125, preexec_fn=(
        lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))))
    check_one_error(result, "ulimit -f")
    assert samples()


@pytest.mark.root
def test_full_disk_and_full_store():
    os.mkdir("small")
    script = ('mount -t tmpfs -o size=100k none small; "$@"; status=$?; cp small/perf.data .; '
              'exit $status')
    in_small = ["unshare", "--mount", "sh", "-c", script, "-"]
    result = run(*in_small, *recorder("--no-compress", "-o", "small/perf.data", SPIN, 1000000),
                 status=125)
    check_one_error(result, "No space left")
    assert len(samples()) > 1500
    result = run(*in_small, *recorder("--buildid-dir", "small", SPIN))
    assert "No space left" in result.stderr and hottest() == "hot_spin"


@pytest.mark.threaded
def test_closed_pipe():
    process = start(*recorder("-o", "-", SPIN, 1000000), stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE)
    process.stdout.read(16)
    process.stdout.close()
    assert process.wait() == 125 and b"Broken pipe" in process.stderr.read()


@pytest.mark.host
@pytest.mark.parametrize("options", [[], ["--threads"], ["--switch-output=200ms"]])
@pytest.mark.parametrize("partly", ["", "1"])
@pytest.mark.lengthy
def test_failing_each_write(options, partly):
    environment = {**os.environ, "LD_PRELOAD": str(WORKLOADS / "fail_write.so"),
                   "ASAN_OPTIONS": "verify_asan_link_order=0", "FAIL_PARTLY": partly}
    for number in range(1, 100):
        os.mkdir(f"run{number}")
        result = run(*recorder(*options, "-q", "-o", f"run{number}/out", SPIN, 250), status=None,
                     env={**environment, "FAIL_WRITE": str(number)})
        if "injected" not in result.stderr:
            break
        assert result.returncode == 125 and "Input/output error" in result.stderr
        for path in Path(f"run{number}").iterdir():
            perf("script", "-F", "pid", file=path)
    assert result.returncode == 0 and number > 5


def stall(*options):
    """Records into a pipe that nobody reads until the workload is over."""
    process = start(*recorder("--summary", "summary.json", "-o", "-", *options, STEPS,
                              f"load={LIBA}", "spin=1000", "pause", f"load={LIBB}", "spin=300"),
                    stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    while process.stderr.readline() != b"ready\n":
        pass
    descriptors = [os.readlink(path) for path in Path(f"/proc/{process.pid}/fd").iterdir()]
    with open("perf.data", "wb") as output:
        reader = start("cat", stdin=process.stdout, stdout=output)
    time.sleep(1)
    finish(process, process)
    reader.wait()
    return " ".join(descriptors)


@pytest.mark.host
@pytest.mark.threaded
def test_a_stalled_reader_loses_nothing():
    assert re.search(r"/bidrec-\w+ \(deleted\)", stall(*HEAVY))
    assert not any(summary()["lost"].values()) and len(samples()) == summary()["samples"] > 4000


@pytest.mark.host
def test_a_backlog_past_its_limit_is_counted():
    stall(*HEAVY, "--max-backlog", "1M")
    report = perf("report", "--stdio", "-g", "none", "--stats", quiet=False)
    assert summary()["lost"]["samples"] > 1000 and "LOST_SAMPLES" in report
    assert symbols(quiet=False)["hot_libb"] > 500


@pytest.mark.host
def test_a_storm_of_mappings():
    result = record(STEPS, "storm=300000")
    assert result["lost"]["mappings"] == 0 or SANITIZED
    stats = perf("report", "--stats", quiet=False)
    assert int(re.search(r"MMAP2 events: +(\d+)", stats)[1]) + result["lost"]["mappings"] > 300000


def test_overflow_is_counted_and_made_up_for():
    process = start_recorder("-m", "1", STEPS, f"load={LIBA}", "pause", "storm=60000", "unload",
                             f"load={LIBB}", "spin=100", "pause", "spin=600", "pause")
    pause(process)
    with stop(process):
        release(process)
        pause(process)
    release(process)
    pause(process)
    finish(process, process)
    lost = summary()["lost"]
    assert lost["mappings"] > 10000 and lost["samples"] > 100
    dump = perf("report", "-D", quiet=False)
    assert sum(map(int, re.findall(r"RECORD_LOST: id:\d+: lost:(\d+)", dump))) == lost["mappings"]
    assert sum(map(int, re.findall(r"lost samples :(\d+)", dump))) == lost["samples"]
    assert symbols(quiet=False)["hot_libb"] > 100 and "hot_liba" not in symbols(quiet=False)


@pytest.mark.bpf
def test_a_process_whose_start_was_lost():
    process = start_recorder(STEPS, "pause", "storm=60000",
                             f"shell={STEPS} load={LIBB} pause spin=600")
    pause(process)
    with stop(process):
        release(process)
        pause(process)
    finish(process, process)
    assert {s.comm for s in samples(quiet=False) if s.symbol == "hot_libb"} == {"steps"}


@pytest.mark.bpf
@pytest.mark.host
@pytest.mark.lengthy
def test_2000_threads_under_1024_descriptors():
    start("sh", "-c", f"while :; do {SPIN} 5; done")
    target = start_paused(2000, "churn", program=WORKLOADS / "threads")
    process = attach(target, preexec_fn=(
        lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))))
    release(target)
    workers = set(map(int, target.stdout))
    finish(process)
    assert len(workers) > 2000 and workers <= {s.tid for s in samples() if s.symbol == "hot_thread"}
    assert {sample.pid for sample in samples()} <= {target.pid, -1}


@pytest.mark.host
def test_60000_mappings():
    target = start_paused("many=60000", f"load={LIBA}", "pause", "spin=200")
    finish(attach(target), target)
    assert summary()["mappings"] > 59000 and hottest() == "hot_liba"


@pytest.mark.root
def test_a_reused_pid_is_not_the_target():
    script = f"""
        mkfifo go
        sh -c 'read x <go; exec {WORKLOADS}/alpha' & first=$!
        sleep 1000 & "$@" -N -p $first,$! & recorder=$!
        until [ -e perf.data ]; do sleep 0.01; done
        echo >go; wait $first; sleep 0.5  # a new thread of the recorder could take the pid
        echo $((first - 1)) >/proc/sys/kernel/ns_last_pid
        {SPIN} & [ $! = $first ] && wait $! && kill $recorder && wait $recorder"""
    run("unshare", "--pid", "--fork", "--mount-proc", "sh", "-c", script, "-", *recorder())
    assert sum(sample.dso.endswith("/alpha") for sample in samples()) > 100
    assert "hot_spin" not in symbols() and str(SPIN) not in {m.path for m in mappings()}


def usage(pid):
    memory = int(re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])
    return memory << 10, len(os.listdir(f"/proc/{pid}/fd"))


@pytest.mark.host
@pytest.mark.plain
@pytest.mark.lengthy
def test_memory_and_descriptors_stay_bounded():
    scale = int(os.environ.get("BIDREC_TEST_SCALE", 1))
    process = start_recorder(
        "--store-limit", "20M", STEPS,
        f"shell={WORKLOADS}/repeat processes {10000 * scale} {WORKLOADS}/static",
        f"shell={WORKLOADS}/repeat binaries {2000 * scale} {SPIN}", "pause")
    pause(process)
    for memory, descriptors in map(usage, (process.pid, agent_of(process))):
        assert memory < 24 << 20 and descriptors < 2100
    finish(process, process)
    assert not summary()["lost"]["mappings"] and summary()["mappings"] > 24000 * scale
