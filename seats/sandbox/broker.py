"""Makes a job's connections for it, since Landlock lets a process connect to any Unix socket it can name.

The broker connects the job's own socket, to its own copy of the address. So the job cannot change
either between the check and the call.
"""

import ctypes
import os
from _thread import start_new_thread
from struct import pack, unpack_from

from seats.sandbox.kernel import AF_UNIX, call

_RECEIVE, _SEND, _STILL_WAITS = 0xC0502100, 0xC0182101, 0x40082102
_ENOENT, _EINTR, _EACCES, _EINVAL = 2, 4, 13, 22


def serve(listener: int, reachable: list[str]) -> None:
    while True:
        request = ctypes.create_string_buffer(80)
        try:
            call("ioctl", listener, _RECEIVE, request)
        except OSError as error:
            if error.errno in (_ENOENT, _EINTR):  # the caller went meanwhile
                continue
            raise
        start_new_thread(_answer, (listener, request.raw, reachable))  # a connection may take its time


def borrow(pid: int, descriptor: int) -> int:
    process = call("pidfd_open", pid)
    try:
        return call("pidfd_getfd", process, descriptor)
    finally:
        os.close(process)


def _answer(listener: int, request: bytes, reachable: list[str]) -> None:
    key, thread, descriptor, pointer, length = unpack_from("=QI20xi4xQI", request)
    opened: list[int] = []
    failure = 0
    try:
        if length > 128:
            raise OSError(_EINVAL, "not an address")
        with open(f"/proc/{thread}/status", "rb", buffering=0) as status:
            opened.append(borrow(int(status.read(1024).partition(b"\nTgid:")[2].split()[0]), descriptor))
        opened.append(os.open(f"/proc/{thread}/mem", os.O_RDONLY))
        address = os.pread(opened[1], length, pointer)
        call("ioctl", listener, _STILL_WAITS, pack("Q", key))  # so `thread` is not some later process
        if address[:2] == pack("H", AF_UNIX) and (path := address[2:].partition(b"\0")[0]):
            opened.append(os.open(_as_seen_by(thread, os.fsdecode(path)), os.O_PATH))
            pinned = f"/proc/self/fd/{opened[2]}"
            real = os.readlink(pinned)
            if not any(f"{real}/".startswith(f"{place}/") for place in reachable):
                raise OSError(_EACCES, "not the job's own socket")
            address = address[:2] + pinned.encode()
        call("connect", opened[0], address, len(address))
    except Exception as error:
        failure = getattr(error, "errno", None) or _EINVAL
    for handle in opened:
        os.close(handle)
    try:
        call("ioctl", listener, _SEND, pack("QqiI", key, 0, -failure, 0))
    except OSError:
        return  # it was killed while it waited


def _as_seen_by(thread: int, path: str) -> str:
    if path.startswith("/proc/self/"):
        return path.replace("self", str(thread), 1)
    return os.path.join(f"/proc/{thread}/cwd", path)
