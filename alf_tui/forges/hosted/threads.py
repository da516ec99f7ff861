"""From everything said on a pull request to the threads that are owed a reply."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from alf_tui.forges.forge import Thread
from alf_tui.forges.hosted.host import Host, Said, Talk, unmarked
from alf_tui.forges.marks import is_command
from alf_tui.forges.markup import digest

_MAX_COMMENT = 20_000  # characters


def reply_marker(thread: Thread, key: str) -> str:
    """It names the comment answered, so one that arrives while the reply is being written is still owed."""
    return f"reply/{thread.id}/{thread.last}/{digest(key)}"


def owed(host: Host, talks: Sequence[Talk]) -> Iterator[Thread]:
    replies: dict[tuple[str, str], list[Said]] = defaultdict(list)
    for comment in (comment for talk in talks for comment in talk.comments):
        kind, *names = (host.marker(comment) or "").split("/")
        if kind == "reply" and len(names) == 3:
            replies[names[0], names[1]].append(comment)
    for talk in talks:
        heard = [] if talk.resolved else spoken(host, talk)
        if not heard or (talk.id, heard[-1].id) in replies:
            continue
        parts = []
        for comment in heard:
            parts.append(f"{comment.author}:\n{comment.body.strip()[:_MAX_COMMENT]}")
            parts += [f"alf-tui:\n{unmarked(own.body)}" for own in replies.get((talk.id, comment.id), ())]
        bot = all(host.bot(comment.author) for comment in heard)
        yield Thread(talk.id, heard[-1].id, heard[0].author, bot, "\n\n".join(parts), talk.file, talk.line)


def spoken(host: Host, talk: Talk) -> list[Said]:
    """Its trusted comments that are neither the line's own nor commands to it."""
    said = (each for each in talk.comments if each.body.strip() and not is_command(each.body))
    return [each for each in said if not host.marker(each) and host.trusts(each.author)]


def voices(host: Host, talks: Sequence[Talk]) -> frozenset[str]:
    others = (comment for talk in talks for comment in talk.comments if not host.marker(comment))
    return frozenset(filter(None, (host.bot(comment.author) for comment in others)))
