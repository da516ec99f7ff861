"""The board's commands as comments, and its questions on the issue that each is about."""

import json
import time
from collections.abc import Callable, Iterator

from alf_tui.engine.claims import RUNNER, host_of, issue_of
from alf_tui.engine.factory import Factory
from alf_tui.errors import UsageError
from alf_tui.forges import markup
from alf_tui.forges.hosted.host import Remark
from alf_tui.forges.marks import COMMAND, is_command
from alf_tui.store import history, runs, signals
from alf_tui.store.runs import Run, Status
from alf_tui.store.signals import Signal
from alf_tui.workflows.runner.checkpoint import PLAN

# Each with the field of its signal that the rest of the comment goes into.
_VERBS = {"approve": None, "unpark": "note", "answer": "text", "reject": "note", "cancel": None}
_NEED_WORDS = ("answer", "reject")
_OVERLAP = 300  # seconds, since a list may lag behind what was written
_FIRST_LOOK = 3600  # seconds back, for a runner with no checkpoint
_WORDS = 20_000  # characters


class Comments:
    def __init__(self, factory: Factory, public: Callable[[str], str]) -> None:
        self._factory, self._host, self._public = factory, host_of(factory), public
        self._facts = factory.facts(RUNNER)
        self._read = 0.0

    def __call__(self) -> Iterator[Exception]:
        if abs(time.time() - self._read) >= self._factory.config.poll:
            yield from self._obey()
            self._read = time.time()
        yield from self._ask()

    def _obey(self) -> Iterator[Exception]:
        """A command's signal and the record of it are stored, and so checkpointed, together."""
        factory, host, facts = self._factory, self._host, self._facts
        since = facts.get("since") or int(time.time() - _FIRST_LOOK)
        remarks = host.comments_since(since)
        answered = {host.marker(each.said) for each in remarks}
        obeyed = facts.get("obeyed") or {}
        for remark in filter(self._is_order, remarks):
            id = remark.said.id
            if (marker := f"obeyed/{id}") in answered:
                continue
            if id not in obeyed:
                signal, obeyed[id] = self._understand(remark)
                with factory.store.transaction():
                    facts.set("obeyed", obeyed)
                    if signal:
                        signals.add(factory.store, signal)
            try:
                host.keep_comment(remark.number, marker, f"**alf-tui:** {obeyed[id]}")
            except UsageError as error:  # a locked issue
                yield error
        since = max(since, max((each.at for each in remarks), default=0) - _OVERLAP)
        recent = {each.said.id for each in remarks if each.at >= since}
        with factory.store.transaction():
            facts.set("since", since)
            facts.set("obeyed", {id: reply for id, reply in obeyed.items() if id in recent})

    def _is_order(self, remark: Remark) -> bool:
        """Never a bot's, and never what any line wrote: a laptop's has its person's login."""
        said = remark.said
        if not is_command(said.body) or "<!-- alf:" in said.body:
            return False
        return not self._host.bot(said.author) and self._host.writes(said.author)

    def _understand(self, remark: Remark) -> tuple[Signal | None, str]:
        """The signal, if there is one to send, and the reply."""
        verb, words = _first_word(_first_word(remark.said.body)[1])
        if (verb := verb.lower().rstrip(".,:!")) not in _VERBS:
            return None, f"The commands are {', '.join(f'`{COMMAND} {each}`' for each in _VERBS)}."
        stored = runs.load(self._factory.store)
        key, rest = _first_word(words)
        if key in stored:
            meant, words = [stored[key]], rest
        else:
            meant = [run for run in stored.values() if remark.number in self._places(run)]
        able = [run for run in meant if verb in run.accepts]
        if len(able) != 1:
            keys = " or ".join(markup.code(run.key) for run in able)
            several = f"Say which, as in `{COMMAND} {verb} KEY`: {keys}."
            return None, several if able else f"Nothing here takes `{verb}` now."
        [run] = able
        name = markup.code(run.key)
        if words.startswith("--"):
            return None, f"`{COMMAND} {verb}` takes words, and no options."
        if verb in _NEED_WORDS and not words:
            return None, f"`{COMMAND} {verb}` needs your words after it."
        if any(each.run == run.key and each.name in _VERBS for each in signals.pending(self._factory.store)):
            return None, f"{name} has an earlier command to take first."
        # Comments are timed in whole seconds. What is approved must be what its author could have read.
        if verb in ("approve", "answer") and remark.at + 1 < run.updated:
            return None, f"{name} has moved on since that was written. Read what it asks now."
        field = _VERBS[verb]
        payload = {field: words[:_WORDS]} if field and words else {}
        return Signal(verb, run.key, payload, run.version), f"{name} takes your `{verb}`."

    def _places(self, run: Run) -> list[str]:
        """The issues and pull requests that it is about. It speaks on the first."""
        factory, data = self._factory, run.data
        owner = factory.ledger.get(data.get("owner") or "")
        named = (
            issue_of(factory, run),
            data.get("issue"),
            data["subject"],
            run.card.pr,
            owner and owner.card.pr,
        )
        return [each for each in named if isinstance(each, str) and each.isdecimal()]

    def _ask(self) -> Iterator[Exception]:
        """A new comment each time that a run stops. A ticket's park is on its issue already."""
        factory, before = self._factory, self._facts.get("asked") or {}
        asked = {}
        for run in factory.ledger.of():
            stopped = run.status is Status.PARKED and not issue_of(factory, run)
            if not ((stopped or run.card.question) and (places := self._places(run))):
                continue
            asked[run.key] = run.version
            if before.get(run.key) != run.version:
                marker = f"ask/{markup.digest(run.key, str(run.version))}"
                try:
                    self._host.keep_comment(places[0], marker, self._question(run))
                except UsageError as error:
                    yield error
        if asked != before:
            self._facts.set("asked", asked)

    def _question(self, run: Run) -> str:
        said = f"Parked as {run.reason.code}.\n{run.reason.text}" if run.reason else run.card.question
        parts = [said or "", "\n".join(f"- {each}" for each in run.card.choices)]
        if "approve" in run.accepts and (plan := history.artefact(self._factory.store, run.key, PLAN)):
            shown = json.loads(plan)
            parts += [shown["text"], *shown.get("flags", ()), shown.get("opinion", "")]
        how = ", ".join(
            f"`{COMMAND} {verb}{' WORDS' * (verb in _NEED_WORDS)}`" for verb in _VERBS if verb in run.accepts
        )
        text = markup.block(self._public("\n\n".join(filter(None, parts))))
        return f"**alf-tui:** {markup.code(run.key)} needs you. Comment one of {how}.\n\n{text}"


def _first_word(text: str) -> tuple[str, str]:
    first, rest, *_ = *text.replace("\r\n", "\n").strip().split(maxsplit=1), "", ""
    return first, rest
