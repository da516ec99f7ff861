"""Takes for a scripted planner and critic. See `Factory.script`."""


def triage(size="large", risk="medium", **more):
    return {"say": {"title": "Export", "type": "feature", "size": size, "risk": risk, **more}}


def question(topic="File format"):
    asked = {
        "topic": topic,
        "text": f"Which {topic.lower()}?",
        "why": "Both are read.",
        "recommended": "CSV.",
    }
    return {"say": {"question": {**asked, "others": ["JSON."]}}}


SETTLED = {"say": {"question": None}}
OPINION = {
    "say": {"summary": "Mostly sound.", "concerns": [{"kind": "reuse", "text": "README.md has a table."}]}
}


def spec(*criteria):
    return {
        "say": {"summary": "Loans can be exported.", "criteria": criteria or ["It exports", "It has a total"]}
    }


def ticket(number, *blockers, **more):
    given = {
        "title": f"Part {'ABCDEF'[number - 1]}",
        "what": f"Write file {number}.",
        "criteria": ["It is there"],
    }
    return {"id": number, "blocked_by": blockers, "covers": [min(number, 2)], **given, **more}


def plan(*tickets):
    return {"say": {"summary": "Thin slices.", "tickets": tickets or [ticket(1), ticket(2, 1)]}}


def calls(factory, role):
    """Of every run, in order."""
    logs = (factory.stage / "calls").glob(f"{role}-*.jsonl")
    found = [call for log in logs for call in factory.calls(role, log.stem.partition("-")[2])]
    return sorted(found, key=lambda call: call["at"])
