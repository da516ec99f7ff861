"""What a refused agent is told: why, and what to do instead."""

_LEAVE = "Leave your changes in the files and give your result"

PUSH = f"only the line pushes. {_LEAVE}; it commits, pushes and opens the draft."
MERGE = f"only a person merges. {_LEAVE}; the line brings in the base when that is needed."
READY = f"only a person marks a draft ready. {_LEAVE}."
APPROVE = "only a person approves. Put your verdict in your result."
CREATE = f"the line opens the pull request itself, as a draft. {_LEAVE}."
WRITE = (
    f"only the line changes this repository's commits, refs, index and settings. {_LEAVE}. "
    "To get a file back, use `git show HEAD:FILE > FILE`; to move or remove one, `mv` or `rm`; "
    "to try something out, a repository under $TMPDIR."
)
API = "only the line writes to the forge. Read with GET, and put what should change in your result."
TOKEN = "the forge's credentials are not for jobs. If you need something from it, say so in your result."
UNKNOWN = "an alias or extension could do anything. Spell out the built-in command."
