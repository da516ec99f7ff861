"""The one way from a run's work to a draft."""

import re
import time
import unicodedata
from collections.abc import Callable
from itertools import count
from typing import Any

from alf_tui.branches.work import Draft, commit
from alf_tui.config.schema import fill
from alf_tui.engine import checks
from alf_tui.engine.context import Context
from alf_tui.engine.factory import Factory
from alf_tui.engine.workflow import Stop
from alf_tui.forges.forge import Proposal
from seats.git import GitError


def publish(context: Context[Any], body: Callable[[str], str], *, ship: bool = False) -> None:
    """Open the run's draft, or bring it up to date. `body` is given the branch. Safe to repeat."""
    factory, data, work = context.factory, context.data, context.data.work
    changes = factory.changes(work.on.commit, work.tree) if work.tree else []
    if not work.tree or changes == []:
        raise Stop("gate", "There is no change to make a draft of")
    if not ship and not checks.is_green(factory, work.tree, checks.due(context)):
        raise Stop("gate", "No draft without green checks on this very tree")
    if not ship and not work.draft and not data.crew.reviewers:
        raise Stop("gate", "No draft without a review")
    if factory.repository.signs() and not (work.draft and work.draft.sha == work.head):
        try:
            commit(factory.repository, context.key, work, work.tree, sign=True)
        except GitError as error:
            said = f"The commit cannot be signed\n{error}\nUnlock the signing key, then unpark."
            raise Stop("cannot_start", said, pause=True) from None
    if work.on.joined:
        work.on.name = _place(context, f"{branch_name(context)}-base", work.on.commit, role="base")
    branch = _place(
        context, work.draft.branch if work.draft else branch_name(context), work.tip, role="draft"
    )
    text = fill(factory.config.templates.body, body=body(branch), key=context.key, title=data.title)
    proposal = Proposal(branch, work.tip, work.on.name, factory.trunk.name, work.on.under, data.title, text)
    opened = factory.forge.open(proposal)
    if factory.forge.heads([branch]).get(branch) != work.tip:
        raise Stop("cannot_start", f"The draft {branch} does not read back as it was published")
    context.write("draft.md", text)
    context.write("draft.diff", "".join(change.patch for change in changes or ()))
    context.write("merge.txt", opened.merge)
    since = work.draft.opened if work.draft else time.time()
    work.draft = Draft(
        id=opened.id, url=opened.url, branch=branch, sha=work.tip, base=work.on.commit, opened=since
    )


def is_own(factory: Factory, branch: str, sha: str) -> bool:
    """Whether the line put this commit on the branch, though its run may not have stored that yet."""
    return sha in (factory.facts("branch").get(branch) or {}).get("commits", ())


def _place(context: Context[Any], wanted: str, sha: str, *, role: str) -> str:
    """Put `sha` on a branch of the run's own: the wanted one, unless somebody else has that name."""
    factory, draft = context.factory, context.data.work.draft
    repository, claims, owner = factory.repository, factory.facts("branch"), f"{role} of {context.key}"
    with repository.lock:
        for branch in (wanted + f"-{number}" * (number > 1) for number in count(1)):
            claim, now = claims.get(branch), factory.forge.heads([branch]).get(branch)
            known = now is None or is_own(factory, branch, now) or (draft and now == draft.sha)
            if draft and branch == draft.branch and not known:
                said = f"{branch} has commits that are not the line's\nUnpark to go on top of them."
                raise Stop("base_moved", said)
            if known and (claim["owner"] == owner if claim else now is None):
                break
        if now == sha:
            return branch
        if now and (place := repository.checked_out().get(f"refs/heads/{branch}")):
            said = f"{branch} is checked out, so it cannot be moved\nSwitch branches in {place}, then unpark."
            raise Stop("cannot_start", said)
        claims.set(
            branch,
            {"owner": owner, "commits": [sha, *([now] if now and is_own(factory, branch, now) else [])]},
        )
        try:
            repository.move(f"refs/heads/{branch}", sha, expect=now or "")
        except GitError as error:
            if "exists; cannot create" not in str(error) and "bad name" not in str(error):
                raise
            remedy = "Rename the branch that is in the way, or set `templates.branch`. Then unpark."
            raise Stop("cannot_start", f"The branch {branch} cannot be made\n{error}\n{remedy}") from None
    return branch


def branch_name(context: Context[Any]) -> str:
    letters = unicodedata.normalize("NFKD", context.data.title).encode("ascii", "ignore").decode().lower()
    slug = "-".join(re.findall("[a-z0-9]+", letters))
    slug = slug if len(slug) <= 40 else slug[:41].rpartition("-")[0] or slug[:40]
    target, _, number = context.key.rpartition("/")
    name = fill(context.factory.config.templates.branch, target=target, id=number, slug=slug)
    parts = (re.sub(r"[^\w.-]+|\.{2,}|\.lock$", "-", part).strip("-.") for part in name.split("/"))
    return "/".join(filter(None, parts))
