"""What one job may touch. Paths are absolute, and the most specific rule wins."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Policy:
    seat: str  # the worktree and working folder; its `.git` file is never writable
    writes: bool  # False for a judging agent
    private: str  # this seat's own temp folder and caches
    git_dir: str  # the repository's common git directory: readable, but for credentials in it
    checkout: str  # the person's checkout: readable wherever it lies, never writable
    writable: tuple[str, ...] = ()
    readable: tuple[str, ...] = ()  # though they lie in a hidden place, such as the shared /tmp
    protected: tuple[str, ...] = ()  # read-only, though they lie in a writable folder
    hidden: tuple[str, ...] = ()  # besides the credentials and sockets that are always hidden
    credentials: tuple[str, ...] = ()  # variables to pass on, though their names look secret
