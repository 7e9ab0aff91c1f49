# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Serves FILE as every name in MOUNT while COMMAND runs."""
import argparse
import ctypes
import os
import struct
import subprocess
import threading
from pathlib import Path

LOOKUP, FORGET, GETATTR, OPEN, READ, RELEASE, FLUSH, INIT, INTERRUPT = (
    1, 2, 3, 14, 15, 18, 25, 26, 36)
ENOSYS = 38


def attributes(node, size):
    return struct.pack("6Q10I", node, size, 1, 0, 0, 1, 0, 0, 0,
                       0o40755 if node == 1 else 0o100755, 1, 0, 0, 0, 4096, 0)


def answer(operation, node, body, data):
    if operation == INIT:
        return struct.pack("4I2HI40x", 7, 26, 0, 0, 1, 1, 4096)
    if operation == LOOKUP:
        return struct.pack("4Q2I", 2, 0, 999, 999, 0, 0) + attributes(2, len(data))
    if operation == GETATTR:
        return struct.pack("Q2I", 999, 0, 0) + attributes(node, len(data))
    if operation == READ:
        offset, size = struct.unpack_from("QI", body, 8)
        return data[offset:offset + size]
    return {OPEN: bytes(16), RELEASE: b"", FLUSH: b""}.get(operation)


def serve(device, data, deaf_to):
    while True:
        request = os.read(device, 1 << 20)
        _, operation, number, node, _, _, pid = struct.unpack_from("2I2Q3I", request)
        comm = Path(f"/proc/{pid}/comm")
        if operation in (FORGET, INTERRUPT) or (deaf_to and comm.exists()
                                                and deaf_to in comm.read_text()):
            continue
        reply = answer(operation, node, request[40:], data)
        os.write(device, struct.pack("IiQ", 16 + len(reply or b""), -ENOSYS * (reply is None),
                                     number) + (reply or b""))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deaf-to", help="take the requests of this program, and never answer")
    parser.add_argument("--owner", default="0:0", help="the only user and group that are let in")
    parser.add_argument("file", type=Path)
    parser.add_argument("mount")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    given = parser.parse_args()
    device = os.open("/dev/fuse", os.O_RDWR)
    options = "fd={},rootmode=40000,user_id={},group_id={}".format(device, *given.owner.split(":"))
    assert not ctypes.CDLL(None).mount(b"test", given.mount.encode(), b"fuse", 0, options.encode())
    threading.Thread(target=serve, args=(device, given.file.read_bytes(), given.deaf_to),
                     daemon=True).start()
    os._exit(subprocess.run(given.command, timeout=60).returncode)


if __name__ == "__main__":
    main()
