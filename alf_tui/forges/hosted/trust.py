"""Whether an issue's text may reach an agent. The line uses a person's login, yet vouches for nobody."""

import sys
from collections.abc import Collection

from alf_tui.forges.hosted.host import Host, Issue, Said
from alf_tui.forges.marks import NOTE_LABEL, OWN_LABELS
from alf_tui.forges.markup import digest


def is_trusted(host: Host, issue: Issue) -> bool:
    """Its author is, or someone with write access has labelled this very text."""
    if host.trusts(issue.author) or host.marker(Said(issue.id, issue.author, issue.body)):
        return True
    labels = set(issue.labels) - OWN_LABELS
    given = [act for act in issue.labellings if act.label in labels and host.writes(act.by)]
    if not (given and issue.id.isdecimal()):
        return False
    if digest(issue.title, issue.body) == host.recall(issue.url):
        return True
    own = _own_labels(host, issue)
    read = [act.at for act in given if act.at > own.get(act.label.casefold(), 0)]
    if not read or any(edit.at > max(read) and not host.writes(edit.by) for edit in issue.edits):
        return False
    # Remembered, since Gitea cannot tell an edit from a comment, not even from the line's own note.
    vouch(host, issue)
    return True


def vouch(host: Host, issue: Issue) -> None:
    host.remember(issue.url, digest(issue.title, issue.body))


def trusted_labels(host: Host, issue: Issue) -> frozenset[str]:
    """An issue form puts labels on in its author's name, and GitHub's triage role can put any."""
    last = {act.label: act.by for act in sorted(issue.labellings, key=lambda act: act.at)}
    by = {name: last.get(name, issue.author) for name in issue.labels}
    return frozenset(name.casefold() for name, who in by.items() if host.trusts(who) or who == host.me())


def label(host: Host, issue: Issue, add: Collection[str], remove: Collection[str]) -> None:
    """Without vouching for a stranger's text, be it what they wrote a moment ago."""
    if not is_trusted(host, issue):
        add = [name for name in add if name == NOTE_LABEL]
    held = {name.casefold() for name in [*issue.labels, NOTE_LABEL]}
    new = set() if host.trusts(issue.author) else {name.casefold() for name in add} - held
    if new:  # until its time is known, any such label may be the line's
        host.remember(f"{issue.url} labels", _own_labels(host, issue) | dict.fromkeys(new, sys.maxsize))
    host.label(issue.id, add, remove)
    if new and (now := host.issues([issue.id]).get(issue.id)):
        times = {act.label.casefold(): act.at for act in now.labellings if act.label.casefold() in new}
        host.remember(f"{issue.url} labels", _own_labels(host, issue) | times)


def _own_labels(host: Host, issue: Issue) -> dict[str, float]:
    """When the line last put each one on."""
    return host.recall(f"{issue.url} labels") or {}
