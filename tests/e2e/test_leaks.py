# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Whoever gets the store gets only what they could read, and hears of all that was not sampled."""
import os
import shutil
import sys
from pathlib import Path

import pytest

import elves
from harness import (BIDREC, NOBODY, SPIN, STEPS, WORKLOADS, as_nobody, hot_names, record,
                     recorder, run, start, summary)

pytestmark = [pytest.mark.root, pytest.mark.usefixtures("public", "source", "ordinary_rights")]
STORES = ["--buildid-dir", "store", "--bundle", "bundle", "--summary", "summary.json"]
CAPABILITIES = "cap_bpf,cap_perfmon,cap_sys_ptrace,cap_dac_read_search,cap_checkpoint_restore"


def given_away(word):
    return [path for folder in ("store", "bundle") for path in Path(folder).glob("**/*")
            if path.is_file() and word in path.read_bytes()]


def left_out(reason="denied"):
    return {file["path"] for file in summary()["bundle"]["left_out"] if file["reason"] == reason}


@pytest.fixture(params=["--run-as", pytest.param("setcap", marks=[
    pytest.mark.needs("setcap"), pytest.mark.plain])])
def record_for_nobody(request):
    if request.param == "--run-as":
        return lambda *words: run(*recorder("--run-as", "nobody", *STORES, *words))
    run("setcap", f"{CAPABILITIES}=ep", "bidrec")
    return lambda *words: as_nobody(*recorder(*STORES, *words, program="./bidrec"))


def test_a_debug_file_that_is_roots(record_for_nobody):
    elves.split(elves.install("alpha", "app"), "app.debug", link=False)
    os.chmod("app.debug", 0o600)
    message = record_for_nobody("./app").stderr
    assert not given_away(b"hot_alpha") and left_out() == {os.path.abspath("app.debug")}
    assert "app.debug out of" in message


@pytest.mark.parametrize("secret, mode", [("folder/app", 0o711), ("folder", 0o700)])
@pytest.mark.parametrize("program", ["alpha", "noid"])
def test_a_program_of_roots(record_for_nobody, secret, mode, program):
    path = elves.install(program, "folder/app")
    os.chmod(secret, mode)
    record_for_nobody("-p", start(path, 100000).pid, "sleep", "0.3")
    assert not given_away(f"hot_{program}".encode()) and path in left_out()


def test_a_program_that_may_only_be_run(record_for_nobody):
    os.chmod(elves.install("alpha", "app"), 0o711)
    record_for_nobody("sh", "-c", "for i in $(seq 30); do sh -c 'exec ./app 1'; done; ./spin 50")
    assert not given_away(b"hot_alpha") and given_away(b"hot_spin")


def test_a_jit_map_of_roots(record_for_nobody):
    target = start(STEPS, f"load={WORKLOADS}/liba.so", "jit", "spin=100000", umask=0o077)
    try:
        record_for_nobody("-p", target.pid, "sleep", "0.5")
    finally:
        Path(f"/tmp/perf-{target.pid}.map").unlink()
    assert not Path("bundle/jit").exists() and f"/tmp/perf-{target.pid}.map" in left_out()


@pytest.mark.plain
@pytest.mark.needs("setcap")
def test_file_capabilities_serve_recording_alone():
    record("-o", "roots.data", "true")
    run("setcap", f"{CAPABILITIES},cap_dac_override,cap_setuid,cap_setgid=ep", "bidrec")
    os.mkdir("roots")
    for words in (["list", "roots.data"], ["-o", "roots/out", "true"],
                  ["--run-as", "root", "true"]):
        as_nobody("./bidrec", *words, status=125)
    probe = ["env", "TMPDIR=/var/tmp", "LD_LIBRARY_PATH=/lib"]
    job = ["sh", "-c", "env | sort; grep ^Cap /proc/self/status"]
    assert as_nobody(*probe, "./bidrec", *job).stdout == as_nobody(*probe, *job).stdout


@pytest.mark.parametrize("mode", [0o4755, 0o711])
def test_an_exec_that_ends_sampling(mode):
    os.chmod(elves.install("alpha", "privileged"), mode)
    result = record("--strict", "--run-as", "nobody", "--buildid-dir", "store", "sh", "-c",
                    "./spin 50; ./privileged 1; true", status=125)
    assert result["lost"]["unsampled_programs"] == 1 and "exec of privileged" in result["error"]
    assert "warning: sampling ended at the exec of privileged" in result["stderr"]


@pytest.mark.guest
def test_throttling(sysctl):
    sysctl("kernel/perf_cpu_time_max_percent", 25)
    sysctl("kernel/perf_event_max_sample_rate", 250)
    result = record("--strict", "-c", "200000", SPIN, status=125)
    assert result["lost"]["throttles"] and "throttled" in result["error"]


@pytest.mark.host
def test_run_as_in_a_user_namespace():
    os.chown(".", 0, 0)
    result = run("unshare", "-r", *recorder("--run-as", "root", "-N", "id", "-u"))
    assert result.stdout == "0\n"
    assert "namespace" in run("unshare", "-r", BIDREC, "--run-as", "nobody", "true",
                              status=125).stderr


@pytest.mark.host
@pytest.mark.parametrize("program", ["alpha", "noid"])
def test_a_file_system_that_lets_only_its_owner_in(program):
    os.mkdir("mount")
    shutil.copy(WORKLOADS / program, "served")
    run("unshare", "--mount", sys.executable, Path(__file__).with_name("fuse.py"),
        f"--owner={NOBODY.pw_uid}:{NOBODY.pw_gid}", "served", "mount",
        *recorder("--strict", "--summary", "summary.json", "setpriv", f"--reuid={NOBODY.pw_uid}",
                  f"--regid={NOBODY.pw_gid}", "--clear-groups", "sh", "-c", "mount/app"))
    assert hot_names() == {program} and not any(summary()["missing_ids"].values())
