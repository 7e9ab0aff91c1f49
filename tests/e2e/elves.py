# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Makes ELF files with unusual layouts out of ordinary ones."""
import os
import shutil
import struct
import zipfile
from pathlib import Path

from harness import WORKLOADS, run

PT_NULL, PT_NOTE = 0, 4
ID_NOTE = struct.pack("III4s", 4, 20, 3, b"GNU")


def install(name, path):
    """Copies a workload to a path, as a new file."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(WORKLOADS / name, path)
    return os.path.abspath(path)


def image(name):
    return bytearray((WORKLOADS / name).read_bytes())


def save(data, path):
    Path(path).write_bytes(data)
    os.chmod(path, 0o755)
    return os.path.abspath(path)


def note_segments(data):
    """The offsets of the PT_NOTE program headers."""
    start, = struct.unpack_from("Q", data, 32)
    count, = struct.unpack_from("H", data, 56)
    return [at for at in range(start, start + 56 * count, 56)
            if struct.unpack_from("I", data, at) == (PT_NOTE,)]


def with_id(name, id):
    data = image(name)
    at = data.index(ID_NOTE) + len(ID_NOTE)
    data[at:at + 20] = id
    return data


def with_note_outside_segments(name):
    """As Go's linker has made them: only the section table leads to the note."""
    data = image(name)
    for at in note_segments(data):
        struct.pack_into("I", data, at, PT_NULL)
    return data


def with_far_note(name, distance=4 << 20):
    """The note is far past everything that a loader reads."""
    data = with_note_outside_segments(name)
    old = data.index(ID_NOTE)
    note, data[old:old + 36] = data[old:old + 36], bytes(36)
    data += bytes(distance - len(data)) + note
    struct.pack_into("IIQQQQQQ", data, note_segments(image(name))[-1],
                     PT_NOTE, 4, distance, 0, 0, 36, 0, 4)
    sections, = struct.unpack_from("Q", data, 40)
    for at in range(sections, sections + 64 * struct.unpack_from("H", data, 60)[0], 64):
        if struct.unpack_from("Q", data, at + 24) == (old,):
            struct.pack_into("Q", data, at + 24, distance)
    return data


def evict(path):
    with open(path, "rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def archive(*members):
    """An uncompressed zip with page-aligned members, as an APK has. Returns their offsets."""
    offsets = []
    with zipfile.ZipFile("app.apk", "w") as apk:
        for member in members:
            entry = zipfile.ZipInfo(member.name)
            entry.extra = bytes(-(apk.fp.tell() + 30 + len(member.name)) % 16384)
            offsets.append(apk.fp.tell() + 30 + len(member.name) + len(entry.extra))
            apk.writestr(entry, member.read_bytes())
    return offsets


def split(path, debug, link=True, strip="--strip-all"):
    """Moves a binary's symbols into a debug file."""
    Path(debug).parent.mkdir(parents=True, exist_ok=True)
    run("objcopy", "--only-keep-debug", path, debug)
    run("objcopy", strip, *[f"--add-gnu-debuglink={debug}"] * link, path)
