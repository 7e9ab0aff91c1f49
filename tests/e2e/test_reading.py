# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""bidrec list and bidrec decompress, and readers other than perf."""
import json
import os
import re
import resource
import struct
import subprocess
from pathlib import Path

import pytest

from harness import (BIDREC, SANITIZED, SPIN, WORKLOADS, build_id, mappings, perf, record, recorder,
                     run, samples, start)

BOTH = ["sh", "-c", f"{WORKLOADS}/alpha 100; {WORKLOADS}/beta 100"]
pytestmark = pytest.mark.usefixtures("perf_copies")


def listing(*arguments, **options):
    return json.loads(run(BIDREC, "list", "--json", *arguments, **options).stdout)


def perf_record(reader, *options, **more):
    run(reader, "record", "-q", "--no-bpf-event", "-e", "cpu-clock", *options, "--", *BOTH, **more)


@pytest.mark.parametrize("options", [[], ["--threads"], ["-z", "--buildid-mmap"]])
def test_list_agrees_with_perf(reader, options):
    perf_record(reader, "-o", "perf.data", *options)
    ours = {(binary["id"], binary["path"]) for binary in listing()["binaries"]}
    theirs = re.findall(r"^(\w+) (\S+)$", perf("buildid-list", reader=reader, quiet=False), re.M)
    files = {(id, path) for id, path in theirs if "vdso" not in path and path != "/proc/kcore"}
    assert files and files <= ours
    assert sorted((m["pid"], m["start"], m["length"], m["offset"], m["path"])
                  for m in listing("--mappings")["mappings"] if m["pid"] > 0) == sorted(
        (m.pid, m.start, m.length, m.offset, m.path) for m in mappings(reader=reader) if m.pid > 0)


def test_list_counts_and_knows_the_store():
    record("-F", "2", "sh", "-c", f"{SPIN} 1200; {SPIN} 0; {WORKLOADS}/alpha 0")
    found = {binary["path"]: binary for binary in listing("perf.data")["binaries"]}
    assert found[str(SPIN)] == {"id": build_id(SPIN), "path": str(SPIN), "mappings": 2,
                                "stored": True, "derived": False}
    assert not found[str(WORKLOADS / "alpha")]["stored"]
    assert re.search(rf"{build_id(SPIN)} +2 +yes +{SPIN}", run(BIDREC, "list").stdout)


def check_decompressed(source, reader="perf", **options):
    run(BIDREC, "decompress", source, "-o", "plain.data", **options)
    assert "compressed :" not in perf("report", "--header-only", file="plain.data", reader=reader)
    assert build_id(WORKLOADS / "beta") in perf("buildid-list", file="plain.data", reader=reader)
    assert sorted(samples(file="plain.data", reader=reader, kernel=True)) == sorted(
        samples(reader=reader, kernel=True))


@pytest.mark.parametrize("options", [[], ["--threads"], ["--no-compress"]])
def test_decompress_ours(options):
    record(*options, *BOTH)
    check_decompressed("perf.data")


@pytest.mark.parametrize("options", [["-z"], ["-z", "--threads"]])
def test_decompress_perfs(reader, options):
    perf_record(reader, "-o", "perf.data", "--buildid-mmap", *options)
    check_decompressed("perf.data", reader)


@pytest.mark.parametrize("writer", ["bidrec pipe", "bidrec file", "perf pipe"])
def test_decompress_from_a_pipe(reader, writer):
    with open("perf.data", "wb") as output:
        if writer == "perf pipe":
            perf_record(reader, "-z", "--buildid-mmap", "-o", "-", stdout=output)
        else:
            run(*recorder("-o", "-" if "pipe" in writer else "perf.data", *BOTH), stdout=output)
    feeder = start("cat", "perf.data", stdout=subprocess.PIPE)
    check_decompressed("-", reader, stdin=feeder.stdout)


@pytest.mark.parametrize("damage, cause", [
    (lambda data, at: data[:at + 100], r"offset \d+"),
    (lambda data, at: data[:at + 6] + b"\2\0" + data[at + 8:], "offset {at}: a record is shorter"),
    (lambda data, at: data[:at] + struct.pack("IHH8x", 81, 0, 16) + data[at + 16:],
     "offset {at}: zstd"),
    (lambda data, at: b"", "not a recording"), (lambda data, at: b"text\n" * 9, "not a recording")])
def test_damage_is_located(damage, cause):
    record(SPIN, "50")
    data = Path("perf.data").read_bytes()
    at, = struct.unpack_from("Q", data, 40)
    Path("bad.data").write_bytes(damage(data, at))
    for command in (["list"], ["decompress", "-o", "out"]):
        assert re.search(cause.format(at=at), run(BIDREC, *command, "bad.data", status=125).stderr)
    assert not os.path.exists("out")


@pytest.mark.host
@pytest.mark.needs("zstd")
def test_memory_stays_flat_on_2_gib():
    """One compressed record that stands for 16 MiB of samples, 128 times."""
    plain = struct.pack("IHH56x", 9, 2, 64) * (1 << 18)
    packed = run("zstd", "-c", input=plain, errors=None).stdout
    with open("big.data", "wb") as output:
        run(*recorder("--no-compress", "-o", "-", SPIN, 0), stdout=output)
        output.write((struct.pack("IHH", 81, 0, 8 + len(packed)) + packed) * 128)
    limit = (lambda: resource.setrlimit(resource.RLIMIT_AS, (32 << 20, 32 << 20)))
    assert build_id(SPIN) in run(BIDREC, "list", "big.data",
                                 preexec_fn=None if SANITIZED else limit).stdout


@pytest.mark.host
@pytest.mark.needs("zstd")
def test_records_at_odd_places_both_inside_and_outside():
    plain = b"".join(struct.pack("IHH39496x", 9, 2, 40004) + os.urandom(500) for _ in range(99))
    packed = run("zstd", "-c", input=plain, errors=None).stdout
    with open("odd.data", "wb") as output:
        run(*recorder("--no-compress", "-o", "-", SPIN, 0), stdout=output)
        output.write(struct.pack("IHH4x", 9, 2, 12) + struct.pack("IHH", 81, 0, 8 + len(packed))
                     + packed)
    run(BIDREC, "decompress", "odd.data", "-o", "plain.data")
    assert plain in Path("plain.data").read_bytes()


@pytest.mark.peers
@pytest.mark.needs("samply")
def test_samply_counts_the_same_samples():
    result = record("-g", *BOTH)
    run(BIDREC, "decompress", "-o", "plain.data")
    run("samply", "import", "plain.data", "--save-only", "-o", "profile.json")
    threads = json.loads(Path("profile.json").read_text())["threads"]
    assert sum(thread["samples"]["length"] for thread in threads) == result["samples"]


@pytest.mark.peers
@pytest.mark.needs("hotspot-perfparser")
def test_hotspot_reads_a_compressed_recording():
    """The hotspot of Debian 12 is built without zstd."""
    parser = "hotspot-perfparser"
    result = record("--call-graph", "dwarf", "-F", "500", SPIN)
    assert f"samples: {result['samples']}\n" in run(parser, "--input", "perf.data",
                                                    "--print-stats").stdout
    assert b"hot_spin" in run(parser, "--input", "perf.data", errors=None).stdout
