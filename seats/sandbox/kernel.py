"""Landlock and seccomp, by their system calls. Every job's start imports this, so it imports little."""

import ctypes
import os
import sys
from struct import pack

_libc = ctypes.CDLL(None, use_errno=True)
_libc.syscall.restype = ctypes.c_long

_NAMES = ("audit_arch", "socket", "socketpair", "connect", "prctl", "capset", "seccomp", "ioctl")
_BY_MACHINE = {
    "x86_64": (0xC000003E, 41, 53, 42, 157, 126, 317, 16),
    "aarch64": (0xC00000B7, 198, 199, 203, 167, 91, 277, 29),
}
NUMBERS = {
    **dict(zip(_NAMES, _BY_MACHINE.get(os.uname().machine, ()), strict=False)),
    "io_uring_setup": 425,
    "pidfd_open": 434,
    "pidfd_getfd": 438,
    "create_ruleset": 444,
    "add_rule": 445,
    "restrict_self": 446,
}

# Landlock's rights, up to its third version.
LIST = 1 << 3
READ = 1 << 0 | 1 << 2 | LIST
EVERYTHING = (1 << 15) - 1
WRITE = EVERYTHING & ~(1 << 6 | 1 << 11)  # but for making devices
_OF_A_FILE = 1 << 0 | 1 << 1 | 1 << 2 | 1 << 14
ABSTRACT_SOCKETS, SIGNALS = 1, 2
FIRST_TO_STOP_TRUNCATION, FIRST_WITH_SCOPES = 3, 6

DIE_WITH_PARENT, _DUMPABLE, ADOPT_ORPHANS, _NO_NEW_PRIVILEGES = 1, 4, 36, 38
AF_UNIX = 1


def call(name: str, *args: object) -> int:
    words = (ctypes.c_long(arg) if isinstance(arg, int) else arg for arg in (*args, *[0] * (6 - len(args))))
    result: int = _libc.syscall(ctypes.c_long(NUMBERS[name]), *words)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")
    return result


def landlock_version() -> int:
    """0 without Landlock, or on a processor whose calls are not listed here."""
    try:
        return call("create_ruleset", 0, 0, 1) if sys.platform == "linux" and "seccomp" in NUMBERS else 0
    except OSError:
        return 0


def drop_privileges() -> None:
    call("prctl", _NO_NEW_PRIVILEGES, 1)
    call("capset", pack("Ii", 0x20080522, 0), bytes(24))


def restrict(grants: list[tuple[str, int]] | None, scopes: int) -> None:
    """Keep this process and its descendants to `grants`, and out of other processes' `scopes`."""
    scopes = scopes if landlock_version() >= FIRST_WITH_SCOPES else 0
    if grants is None and not scopes:
        return
    call("prctl", _NO_NEW_PRIVILEGES, 1)
    ruleset = call("create_ruleset", pack("QQQ", 0 if grants is None else EVERYTHING, 0, scopes), 24)
    for path, rights in grants or ():
        try:
            handle = os.open(path, os.O_PATH | os.O_NOFOLLOW)
        except OSError:
            continue
        is_folder = os.fstat(handle).st_mode & 0o170000 == 0o040000
        if rights := rights if is_folder else rights & _OF_A_FILE:
            try:  # noqa: SIM105 (contextlib takes milliseconds to import)
                call("add_rule", ruleset, 1, pack("=Qi", rights, handle))
            except OSError:
                pass  # a file system that Landlock cannot name stays closed
        os.close(handle)
    call("restrict_self", ruleset)
    os.close(ruleset)


def filter_sockets(brokered: bool) -> int:
    """Send each `connect` to the descriptor returned, or else forbid Unix sockets outright."""
    load, mask, equal, at_least, answer = 0x20, 0x54, 0x15, 0x35, 0x06
    allow, notify, fail = 0x7FFF0000, 0x7FC00000, 0x50000
    number, architecture, first, second = 0, 4, 16, 24
    stream, packets, x32 = 1, 5, 0x40000000
    # An instruction, its operand, and where to go on if it holds and if not. A lone name is a label.
    program: list[str | tuple[int, int, str, str]] = [
        (load, architecture, "", ""),
        (equal, NUMBERS["audit_arch"], "", "absent"),
        (load, number, "", ""),
        (at_least, x32, "absent", ""),
        (equal, NUMBERS["io_uring_setup"], "absent", ""),  # it can connect without a system call
        (equal, NUMBERS["connect"], "notify" if brokered else "allow", ""),
        (equal, NUMBERS["socketpair"], "kind", ""),
        (equal, NUMBERS["socket"], "family", ""),
        (equal, NUMBERS["prctl"], "", "allow"),
        (load, first, "", ""),
        (equal, _DUMPABLE, "pretend", "allow"),  # or the broker could not serve that process
        "family",
        (load, first, "", ""),
        (equal, AF_UNIX, "kind" if brokered else "deny", "allow"),
        "kind",  # a datagram goes to any address without a `connect`
        (load, second, "", ""),
        (mask, 0xF, "", ""),
        (equal, stream, "allow", ""),
        (equal, packets, "allow", "deny"),
    ]
    answers = {"allow": allow, "notify": notify, "pretend": fail, "deny": fail | 13, "absent": fail | 38}
    for label, value in answers.items():
        program += [label, (answer, value, "", "")]
    code = ctypes.create_string_buffer(_assemble(program))
    new_listener, uninterrupted = 1 << 3, 1 << 5
    flags = new_listener | uninterrupted if brokered else 0
    return call("seccomp", 1, flags, pack("HP", len(code) // 8, ctypes.addressof(code)))


def _assemble(program: list[str | tuple[int, int, str, str]]) -> bytes:
    steps: list[tuple[int, int, str, str]] = []
    labels = {}
    for line in program:
        if isinstance(line, str):
            labels[line] = len(steps)
        else:
            steps.append(line)
    return b"".join(
        pack("HBBI", code, *(labels[label] - at - 1 if label else 0 for label in jumps), operand)
        for at, (code, operand, *jumps) in enumerate(steps)
    )
