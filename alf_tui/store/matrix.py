"""The Verifier's matrix, as `matrix.json` has it."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from alf_tui.store import history
from alf_tui.store.database import Store

ARTEFACT = "matrix.json"


class Cell(NamedTuple):
    journey: int  # from 1
    state: int
    result: str  # PASS, FAIL, NOT RUN or N/A
    saw: str
    evidence: Sequence[str]  # the run's artefacts
    stage: str | None  # that should have caught it
    ticket: str | None


class Matrix(NamedTuple):
    verdict: str | None  # None until the walk is over
    why: str
    commit: str
    drafts: Sequence[str]
    journeys: Sequence[str]
    states: Sequence[str]
    logs: Sequence[str]  # the server's in each state, as an artefact that may not exist
    cells: Sequence[Cell]

    def cell(self, row: int, column: int) -> Cell:
        return self.cells[column * len(self.journeys) + row]


def read(store: Store, key: str) -> Matrix | None:
    stored = history.artefact(store, key, ARTEFACT)
    return _parsed(stored) if stored else None


@lru_cache(4)
def _parsed(stored: str) -> Matrix:
    given = json.loads(stored)
    return Matrix(**{**given, "cells": [Cell(**cell) for cell in given["cells"]]})
