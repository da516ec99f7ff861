"""The one way from a run's work to a draft."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

from alf_tui.branches.work import Draft, commit
from alf_tui.config.schema import fill
from alf_tui.engine import checks
from alf_tui.engine.context import Context
from alf_tui.engine.factory import Factory
from alf_tui.engine.workflow import Stop
from alf_tui.forges.forge import Proposal, Seen
from alf_tui.project import numbered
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
    draft = work.draft if work.draft and work.draft.forge == factory.forge.name else None
    if draft and factory.forge.hosted and not draft.closed:
        _check_open(context, draft)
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
    text = describe(context, body(branch))
    target = context.run.target
    is_issue = factory.forge.hosted and target and factory.targets.tracker(target).hosted
    issue = context.key.rpartition("/")[2] if is_issue else None
    opened = factory.forge.open(
        Proposal(
            branch,
            work.tip,
            work.on.name,
            factory.trunk.name,
            data.title,
            text,
            issue,
            draft.onto if draft else None,
        )
    )
    context.write("merge.txt", opened.merge)
    work.insisted = False
    work.draft = Draft(
        id=opened.id,
        url=opened.url,
        branch=branch,
        sha=work.tip,
        base=work.on.commit,
        forge=factory.forge.name,
        onto=work.on.name,
    )


def describe(context: Context[Any], body: str) -> str:
    """Write the draft's body and diff where the person reads them."""
    factory, data, work = context.factory, context.data, context.data.work
    text = fill(factory.config.templates.body, body=body, key=context.key, title=data.title)
    context.write("draft.md", text)
    context.write(
        "draft.diff", "".join(change.patch for change in factory.changes(work.on.commit, work.tree) or ())
    )
    return text


def closed_by_person(factory: Factory, seen: Seen) -> bool:
    """GitHub also closes a pull request when its base is deleted, as a merged parent's may be."""
    return seen.state == "closed" and (seen.base is None or bool(factory.forge.heads([seen.base])))


def _check_open(context: Context[Any], draft: Draft) -> None:
    """The person may have been at the pull request since the work on it began."""
    factory, work = context.factory, context.data.work
    seen = factory.forge.look([draft.id], fresh=True)[draft.id]
    if work.insisted and (seen.state, seen.base) != ("merged", factory.trunk.name):
        return
    if seen.state == "merged" or closed_by_person(factory, seen):
        raise Stop("base_moved", f"Its pull request was {seen.state} while the line worked on it")
    if seen.hold and work.tip != draft.sha:
        raise Stop(
            "base_moved", f"Its pull request {seen.hold}, so it was left alone\nUnpark to push all the same."
        )


def is_own(factory: Factory, branch: str, sha: str) -> bool:
    """Whether the line put this commit on the branch, though its run may not have stored that yet."""
    return sha in (factory.facts("branch").get(branch) or {}).get("commits", ())


def _place(context: Context[Any], wanted: str, sha: str, *, role: str) -> str:
    """Put `sha` on a branch of the run's own: the wanted one, unless somebody else has that name."""
    factory, draft = context.factory, context.data.work.draft
    claims, owner = factory.facts("branch"), f"{role} of {context.key}"
    for branch in numbered(wanted):
        claim, now = claims.get(branch), factory.forge.heads([branch]).get(branch)
        known = now is None or is_own(factory, branch, now) or (draft and now == draft.sha)
        if draft and branch == draft.branch and not known:
            said = f"{branch} has commits that are not the line's\nUnpark to go on top of them."
            raise Stop("base_moved", said)
        if known and (claim["owner"] == owner if claim else now is None):
            break
    if now != sha:
        earlier = [now] if now and is_own(factory, branch, now) else []
        claims.set(branch, {"owner": owner, "commits": [sha, *earlier]})
        factory.forge.place(branch, sha, now)
    return branch


def branch_name(context: Context[Any]) -> str:
    letters = unicodedata.normalize("NFKD", context.data.title).encode("ascii", "ignore").decode().lower()
    slug = "-".join(re.findall("[a-z0-9]+", letters))
    slug = slug if len(slug) <= 40 else slug[:41].rpartition("-")[0] or slug[:40]
    target, _, number = context.key.rpartition("/")
    name = fill(context.factory.config.templates.branch, target=target, id=number, slug=slug)
    parts = (re.sub(r"[^\w.-]+|\.{2,}|\.lock$", "-", part).strip("-.") for part in name.split("/"))
    return "/".join(filter(None, parts))
