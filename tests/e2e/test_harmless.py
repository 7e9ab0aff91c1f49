# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""A job behaves under bidrec as it does bare."""
import os
import subprocess
import sys
from pathlib import Path

import pytest

import elves
from harness import (LAG, SPIN, STEPS, WORKLOADS, as_nobody, hot_names, in_own_mounts, record,
                     recorder, run, start)

pytestmark = pytest.mark.usefixtures("source")

# Each program is new to the store, and takes longer to copy than to run.
UNMOUNTING = f"""for i in 1 2 3 4 5 6; do
    mount -t tmpfs none mnt; cp app$i mnt/app; mnt/app {3 * LAG}; umount mnt; done"""
# Without BPF, only a program that lasts is sure to be seen in time.
LASTING = "; mount -t tmpfs none mnt; cp app1 mnt/app; mnt/app 500; umount mnt"


def large_programs():
    os.mkdir("mnt")
    for i in range(1, 7):
        elves.save(elves.with_id("spin", os.urandom(20)) + bytes(20 << 20), f"app{i}")


@pytest.mark.root
@pytest.mark.parametrize("namespace", ["shared", "own"])
def test_umount(source, namespace):
    large_programs()
    script = UNMOUNTING + LASTING * (source == "sideband")
    job = ["unshare", "--mount"] * (namespace == "own") + ["sh", "-ec", script]
    in_own_mounts('"$@"', *recorder(*job))
    assert hot_names() == {"spin"}


@pytest.mark.root
@pytest.mark.host
def test_umount_in_an_ordinary_users_namespace(public, ordinary_rights):
    large_programs()
    script = UNMOUNTING + LASTING
    as_nobody(*recorder("unshare", "-rm", "sh", "-ec", script, program="./bidrec"))
    assert "hot_spin" in as_nobody("perf", "report", "--stdio", "-i", "perf.data").stdout


@pytest.mark.root
def test_umount_of_a_jits_tmp():
    record("--bundle", "bundle", "unshare", "--mount", "sh", "-ec",
           f"cd {WORKLOADS}; mount -t tmpfs none /tmp; "
           "./steps load=./liba.so jit spin=200 'shell=umount /tmp'")


@pytest.mark.parametrize("descriptors", [0, 200])
def test_a_write_lease(descriptors):
    """The holder's own descriptor serves, unless it has too many to look through."""
    path = elves.install("libb.so", "leased.so")
    job = "import os, sys\nfor _ in range(int(sys.argv[1])): os.set_inheritable(os.dup(0), True)\n"
    record("--call-graph", "dwarf", "-F", "500", sys.executable, "-c",
           job + "os.execv(sys.argv[2], sys.argv[2:])", descriptors, STEPS,
           f"load={WORKLOADS}/liba.so", f"lease={path}", "spin=200")
    os.remove(path)
    assert descriptors or hot_names() == {"libb"}


def test_a_lease_on_a_program_that_has_run():
    path = elves.install("alpha", "app")
    record("-F", "1", "sh", "-c",
           f"./app 0; sleep 0.5; exec {STEPS} load={WORKLOADS}/liba.so lease={path}")


def test_a_program_can_be_rewritten_as_soon_as_it_has_ended():
    record("sh", "-ec", f"for i in $(seq 100); do cp {SPIN} app; ./app 0; done")


def test_access_times():
    """The job never reads its debug file, and its program is given an old time once mapped."""
    path = elves.install("libb.so", "lib.so")
    elves.split(path, "lib.dbg")
    os.utime("lib.dbg", (1, 1))
    record("-D", "300", STEPS, f"load={path}", "shell=touch -a -d @1 lib.so", "spin=400")
    assert os.stat("lib.dbg").st_atime == os.stat(path).st_atime == 1
    assert list(Path("home").glob("**/lib.so/*/debug"))


@pytest.mark.root
def test_a_deleted_file_gives_its_space_back():
    elves.save(elves.image("alpha") + bytes(9 << 20), "app")
    record("-F", "1", "unshare", "--mount", "sh", "-ec",
           "mkdir mnt; mount -t tmpfs -o size=12m none mnt; cp app mnt/one; mnt/one 0; "
           "sleep 0.5; rm mnt/one; cp app mnt/two")


def test_a_descriptor_that_the_job_closes_is_closed():
    ours, theirs = os.pipe()
    process = start(*recorder("bash", "-c", f"exec {theirs}>&- >&-; read x"), pass_fds=[theirs],
                    stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    os.close(theirs)
    with open(ours, "rb") as pipe:
        assert pipe.read() == process.stdout.read() == b"" and process.poll() is None
    write_and_run = f"cat {SPIN} >&3; exec 3>&-; chmod +x app; ./app 0"
    run("sh", "-c", 'exec "$@" 3>app', "-", *recorder("sh", "-ec", write_and_run))
