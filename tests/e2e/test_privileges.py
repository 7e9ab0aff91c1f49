# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Other users, few capabilities, strict sysctls, and bidrec doctor."""
import json
import os
import re
from pathlib import Path

import pytest

from harness import (BIDREC, NOBODY, ROOT, SOURCE, SPIN, STEPS, as_nobody, build_id, perf,
                     record, recorder, run, samples, start, summary, symbols)

pytestmark = [pytest.mark.root, pytest.mark.usefixtures("public")]


def nobodys_report():
    return as_nobody("perf", "report", "--stdio", "-i", "perf.data").stdout


@pytest.mark.main
def test_an_ordinary_user(ordinary_rights):
    result = as_nobody("./bidrec", "--summary", "summary.json", "./spin")
    os.remove("spin")
    assert "source: sideband" in result.stderr and "CAP_BPF" in result.stderr
    assert summary()["events"][0]["name"] == "cpu-clock:u" and "hot_spin" in nobodys_report()
    assert build_id(SPIN) in as_nobody("perf", "buildid-list", "-i", "perf.data").stdout


def test_an_ordinary_user_attaches_to_a_deleted_program(ordinary_rights):
    target = start("./spin", 1000000, user=NOBODY.pw_uid, group=NOBODY.pw_gid, extra_groups=[])
    os.remove("spin")
    as_nobody("./bidrec", "-p", target.pid, "sleep", "0.5")
    assert "hot_spin" in nobodys_report()


def test_refusals_name_the_remedy(ordinary_rights):
    for arguments, remedy in ((["--source", "bpf", "true"], "CAP_BPF"),
                              (["-a", "true"], "kernel.perf_event_paranoid=0"),
                              (["-e", "cpu-clock:k", "true"], "kernel.perf_event_paranoid=1"),
                              (["-p", os.getpid()], "sudo"),
                              (["--run-as", "root", "true"], "sudo")):
        message = as_nobody("./bidrec", *arguments, status=125).stderr
        assert remedy in message and message.count("\n") == 1


@pytest.mark.bpf
@pytest.mark.main
def test_the_documented_capabilities(ordinary_rights):
    documented = re.search(r"setcap (\S+)=ep", (ROOT / "docs/kernels.md").read_text())[1]
    capabilities = [name.removeprefix("cap_") for name in documented.split(",")]
    command = ["./bidrec", "--source", "bpf", "--summary", "summary.json", "./spin"]
    as_nobody(*command, capabilities=capabilities)
    assert summary()["ids"]["bpf"] >= 3 and "hot_spin" in nobodys_report()
    for capability in capabilities:
        as_nobody(*command, capabilities=set(capabilities) - {capability}, status=125)


def test_run_as():
    result = record("--run-as", "nobody", "--buildid-dir", ".debug", "sh", "-c", "id -u; ./spin")
    os.remove("spin")
    assert result["stdout"] == f"{NOBODY.pw_uid}\n" and "hot_spin" in nobodys_report()
    made = [Path("perf.data"), Path("summary.json"), *Path(".debug").glob("**/*")]
    assert {path.lstat().st_uid for path in made} == {NOBODY.pw_uid}


def test_run_as_writes_only_where_the_user_can():
    os.mkdir("roots")
    Path("roots/file").write_text("kept")
    os.symlink("roots", "store")
    os.symlink("roots/file", "link")
    for arguments in (["-o", "store/out"], ["--summary", "link"], ["--bundle", "store"]):
        run(*recorder("--run-as", "nobody", *arguments, "true"), status=125)
    assert record("--run-as", "nobody", "--buildid-dir", "store", "./spin")["store"]["unwritten"]
    assert os.listdir("roots") == ["file"] and Path("roots/file").read_text() == "kept"


@pytest.mark.main
def test_doctor(ordinary_rights):
    found = json.loads(run(BIDREC, "doctor", "--json").stdout)
    run(BIDREC, "--summary", "summary.json", "true")
    assert found["can_record"] and found["source"] == summary()["source"]
    assert found["checks"][SOURCE or found["source"]]["ok"]
    text = as_nobody("./bidrec", "doctor").stdout
    assert "with the source sideband" in text and "--cap-add BPF" in text


@pytest.mark.guest
@pytest.mark.main
def test_strictest_paranoia(sysctl):
    sysctl("kernel/perf_event_paranoid", 3)
    assert "perf_event_paranoid=2" in as_nobody("./bidrec", "./spin", status=125).stderr
    assert "cannot record" in as_nobody("./bidrec", "doctor", status=1).stdout
    record("./spin")
    assert "hot_spin" in symbols()


@pytest.mark.guest
@pytest.mark.main
def test_hidden_kernel_addresses(sysctl):
    sysctl("kernel/kptr_restrict", 2)
    result = record("./spin")
    assert "kptr_restrict" in result["stderr"] and "hot_spin" in symbols(quiet=False, kernel=True)
    assert bool(result["ids"]["bpf"]) == (SOURCE != "sideband")
    assert not Path(".debug/[kernel.kallsyms]").exists()


@pytest.mark.guest
@pytest.mark.main
def test_modules():
    """The guest's disk and its overlay are modules, so walking an overlay runs a module's code.
    The many mappings give the hooks samples, whose code lies among the modules'."""
    for folder in ("upper", "work", "merged"):
        os.mkdir(folder)
    record("unshare", "--mount", "sh", "-c",
           "mount -t overlay none -o lowerdir=/usr,upperdir=upper,"
           "workdir=work merged && find merged/lib/python3 -ls >/dev/null && "
           f"{STEPS} many=20000")
    (recorded, path), = re.findall(r"(\w+) +(.*overlay.ko.*)", perf("buildid-list"))
    run("sh", "-c", 'case $0 in *.xz) xz -dc "$0";; *) cat "$0";; esac >module', path)
    assert recorded == build_id("module")
    stored = Path(".debug/.build-id", recorded[:2], recorded[2:], "elf")
    assert stored.exists() == path.endswith(".ko") and not summary()["store"]["left_out"]
    assert any(sample.symbol.startswith("ovl_") for sample in samples(kernel=True))
    without_kcore = run("unshare", "--mount", "sh", "-c", "mount --bind /dev/null /proc/kcore && "
                        "perf script -i perf.data -F ip,sym,dso").stdout
    assert re.search(r" ovl_\w+ \(.*overlay", without_kcore)
    hooks = [name for name in symbols(kernel=True) if name.startswith("bidrec_")]
    assert bool(hooks) == (SOURCE != "sideband")
