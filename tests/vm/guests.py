# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Runs the end-to-end tests on Debian's kernels under QEMU, against each source that they have."""
import argparse
import collections
import concurrent.futures
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from debian import Archive, run

ROOT = Path(__file__).resolve().parents[2]
Guest = collections.namedtuple("Guest", "architecture suite package sources")
ALL = ["tracepoint", "fentry", "sideband"]
GUESTS = {
    "5.10": Guest("amd64", "bullseye", "linux-image-cloud-amd64", ["sideband"]),
    "6.1": Guest("amd64", None, "linux-image-cloud-amd64", ALL),
    "6.12": Guest("amd64", None, "linux-image-6.12-cloud-amd64", ALL),
    "unstable": Guest("amd64", "sid", "linux-image-cloud-amd64", ALL),
    "arm64-6.1": Guest("arm64", None, "linux-image-cloud-arm64", ["tracepoint", "sideband"]),
    "arm64-6.12": Guest("arm64", None, "linux-image-6.12-cloud-arm64", ALL),
}
MACHINES = {
    # With a thread for each CPU, QEMU 7.2 can run stale code where the kernel has just patched
    # itself, as it does for the first perf event, and the guest dies of a stray int3.
    "amd64": ["qemu-system-x86_64", "-cpu", "max", "-accel", "tcg,thread=single"],
    # Time goes by instructions here, so the host's load does not show. With that option, QEMU 7.2
    # cannot boot an x86 guest of two CPUs.
    "arm64": ["qemu-system-aarch64", "-machine", "virt", "-cpu", "cortex-a72",
              "-icount", "shift=2,sleep=off"],
}
CONSOLES = {"amd64": "ttyS0", "arm64": "ttyAMA0"}
PROGRAMS = ("bash binutils busybox-static bzip2 coreutils dash findutils grep kmod libc-bin "
            "libcap2-bin libjson-c5 libprotobuf-c1 libzstd1 linux-perf mount patchelf "
            "python3-pytest sed tar util-linux xz-utils").split()
LIBRARIES = ["libbz2-dev", "libdw-dev", "libelf-dev", "libiberty-dev", "libprotobuf-c-dev",
             "libjson-c-dev", "liblzma-dev", "libzstd-dev", "zlib1g-dev"]


def make_image(root, image, size):
    run("/sbin/mke2fs", "-qF", "-t", "ext4", "-b", "4096", "-d", root, f"{image}.new", size,
        stdout=subprocess.DEVNULL)
    os.rename(f"{image}.new", image)


def make_kernel(folder, guest):
    """A kernel, and a disk of its modules."""
    root = folder / "root"
    if (folder / "modules").exists():
        return
    shutil.rmtree(root, ignore_errors=True)
    archive = Archive(folder.parent / f"apt{guest.suite or ''}", guest.architecture, guest.suite)
    archive.unpack(root, archive.kernel_packages(guest.package), with_dependencies=False)
    release, = os.listdir(root / "lib/modules")
    run("/sbin/depmod", "-b", root, release)
    shutil.copy(next(root.glob("**/vmlinuz*")), folder / "vmlinuz")
    make_image(root / "lib/modules", folder / "modules", "1G")


def make_disk(folder, architecture):
    """A root file system with the programs of the tests."""
    root, contents = folder / "root", folder / "packages"
    packages = PROGRAMS + LIBRARIES * (architecture != "amd64")
    if contents.exists() and contents.read_text().split() == packages:
        return
    shutil.rmtree(root, ignore_errors=True)
    Archive(folder / "apt", architecture).unpack(root, packages)
    for name in ("dev", "proc", "sys", "tmp", "var/tmp", "root", "usr/lib/modules"):
        (root / name).mkdir(parents=True, exist_ok=True)
    (root / "etc/passwd").write_text("root:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/:/bin/sh\n")
    (root / "etc/group").write_text("root:x:0:\nnogroup:x:65534:\n")
    run(sys.executable, "-m", "compileall", "-qq", "-j0", *root.glob("usr/lib/python3*"),
        check=False)
    make_image(root, folder / "disk", "3G")
    contents.write_text("\n".join(packages))


def build(folder, architecture):
    """Builds bidrec and the workloads for a guest."""
    options = [f"O={folder}/build", f"WORKLOADS={folder}/workloads"]
    if architecture == "arm64":
        system = folder / "root/usr"
        options += ["CROSS_COMPILE=aarch64-linux-gnu-", "STATIC=1",
                    f"CC={os.environ['CROSS_CLANG']} --target=aarch64-linux-gnu",
                    f"LDFLAGS=-L{system}/lib/aarch64-linux-gnu"]
    run("make", "-s", f"-j{os.cpu_count()}", "-C", ROOT, *options, "all", "workloads",
        env={**os.environ, "MAKEFLAGS": ""}, stdout=subprocess.DEVNULL)


def make_initramfs(folder, kernel, stage, script):
    shutil.rmtree(stage, ignore_errors=True)
    project = stage / "project"
    shutil.copytree(ROOT / "tests", project / "tests", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(ROOT / "docs", project / "docs")
    shutil.copytree(folder / "workloads", project / "build/workloads")
    shutil.copy(folder / "build/bidrec", project / "build")
    shutil.copy(folder / "root/bin/busybox", stage)
    shutil.copy(ROOT / "tests/vm/init", stage)
    (project / "run").write_text(script)
    release, = os.listdir(kernel / "root/lib/modules")
    needed = run("/sbin/modprobe", "-d", kernel / "root", "-S", release, "--show-depends", "--all",
                 "virtio_pci", "virtio_blk", "crc32c_generic", "ext4", capture_output=True,
                 text=True, check=False)
    for number, path in enumerate(dict.fromkeys(re.findall(r"insmod (\S+)", needed.stdout))):
        with open(stage / f"{number:02}.ko", "wb") as module:
            run("xz", "-dcf", path, stdout=module)
    run("sh", "-c", 'find . | cpio --quiet -o -H newc -R 0:0 >"$0"', f"{stage}.cpio", cwd=stage)


def boot(base, name, source, tests):
    """Returns how many tests passed and failed. A guest that says neither counts as a failure."""
    guest = GUESTS[name]
    folder = base / guest.architecture
    kernel, stage = folder / name, folder / f"{name}-{source}"
    make_initramfs(folder, kernel, stage, f"BIDREC_TEST_SOURCE={source} python3 -m pytest "
                   f"--color=no --tb=short --durations=5 tests/e2e {shlex.join(tests)}\n")
    with open(f"{stage}.log", "w") as log:
        run("timeout", 3600, *MACHINES[guest.architecture], "-m", "2048",
            "-smp", "2", "-nic", "none", "-display", "none", "-serial", "stdio", "-no-reboot",
            "-drive", f"file={folder}/disk,format=raw,if=virtio,snapshot=on",
            "-drive", f"file={kernel}/modules,format=raw,if=virtio,snapshot=on",
            "-kernel", kernel / "vmlinuz", "-initrd", f"{stage}.cpio",
            "-append",
            f"console={CONSOLES[guest.architecture]} loglevel=3 panic=-1 mitigations=off",
            stdin=subprocess.DEVNULL, stdout=log, check=False)
    output = Path(f"{stage}.log").read_text(errors="replace")
    print(f"== {name}, source {source}\n{output}", flush=True)
    counts = re.search(r"^(\d+) passed, (\d+) failed", output, re.M)
    return (int(counts[1]), int(counts[2])) if counts and counts[1] != "0" else (0, 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("guests", nargs="*", metavar="GUEST[:SOURCE]", default=list(GUESTS))
    parser.add_argument("--tests", type=shlex.split, default=[], help="arguments for pytest")
    arguments = parser.parse_args()
    base = arguments.folder.resolve()
    runs = [(name, source) for name, _, only in (word.partition(":") for word in arguments.guests)
            for source in ([only] if only else GUESTS[name].sources)]
    for architecture in sorted({GUESTS[name].architecture for name, _ in runs}):
        make_disk(base / architecture, architecture)
        build(base / architecture, architecture)
    for name in dict(runs):
        make_kernel(base / GUESTS[name].architecture / name, GUESTS[name])

    def test(name, source):
        main_only = ["-m", "main"] * (GUESTS[name].architecture == "arm64")
        return boot(base, name, source, main_only + arguments.tests)

    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        passed, failed = map(sum, zip(*pool.map(test, *zip(*runs))))
    print(f"{passed} passed, {failed} failed")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
