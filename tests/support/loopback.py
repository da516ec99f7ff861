"""A network namespace with only loopback in it, which a test's thread and all that it starts can enter."""

import ctypes
import fcntl
import os
import socket
import struct
from contextlib import contextmanager
from functools import cache
from pathlib import Path

_NEWNET, _SIOCSIFFLAGS, _UP, _PR_CAP_AMBIENT, _CLEAR_ALL = 0x40000000, 0x8914, 1, 47, 4
_OWN = "/proc/thread-self/ns/net"
_libc = ctypes.CDLL(None, use_errno=True)


@cache
def namespace():
    """One for each test worker. None without the privilege."""
    if not os.path.exists(_OWN):
        return None
    with _returning():
        if _libc.unshare(_NEWNET):
            return None
        with socket.socket() as handle:
            fcntl.ioctl(handle, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _UP))
        # Bubblewrap refuses to run with capabilities that it does not expect.
        _libc.prctl(_PR_CAP_AMBIENT, *map(ctypes.c_ulong, (_CLEAR_ALL, 0, 0, 0)))
        return os.open(_OWN, os.O_RDONLY)


@contextmanager
def inside():
    with _returning():
        assert _libc.setns(namespace(), _NEWNET) == 0, os.strerror(ctypes.get_errno())
        assert [name for _, name in socket.if_nameindex() if _is_up(name)] == ["lo"]
        yield


def _is_up(name):
    with socket.socket() as handle:
        return (
            struct.unpack("16sH22x", fcntl.ioctl(handle, 0x8913, struct.pack("16s24x", name.encode())))[1]
            & _UP
        )


@contextmanager
def _returning():
    before = Path(_OWN).readlink()
    with open(_OWN) as outside:
        try:
            yield
        finally:
            if Path(_OWN).readlink() != before:
                assert _libc.setns(outside.fileno(), _NEWNET) == 0
