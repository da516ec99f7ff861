"""Envelopes of the kinds that workflows ask for."""

from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, Field


class Outcome(BaseModel):
    status: Literal["done", "stop"]
    stop: Literal["out_of_scope", "not_ready"] | None = None
    summary: str


class Severity(StrEnum):
    CRITICAL = "critical"
    SUGGESTION = "suggestion"


class Finding(BaseModel):
    severity: Severity = Severity.SUGGESTION
    claim: str = Field(min_length=1, description="What is wrong")
    line: int | None = Field(None, ge=1, description="From 1")
    quotes: list[list[str]] = []


class Reach(BaseModel):
    contract: str | None


class Review(BaseModel):
    approach: Literal["sound", "wrong"]
    reach: Reach
    findings: list[Finding] = []


DONE = {"status": "done", "summary": "Wrote it"}
_FULL = {"severity": "critical", "claim": "Off by one", "line": 3, "quotes": [["a", "b"], []]}
REVIEW = {"approach": "sound", "reach": {"contract": None}, "findings": [_FULL, {"claim": "Naming"}]}
# As a strict schema has the model send it.
REVIEW_IN_FULL = {**REVIEW, "findings": [_FULL, {**dict.fromkeys(_FULL), "claim": "Naming"}]}
