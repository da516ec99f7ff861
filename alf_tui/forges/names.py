"""The name that heads the keys of a target's runs."""

from collections.abc import Sequence

from alf_tui.project import numbered
from alf_tui.store.database import Store
from alf_tui.store.facts import Facts


def claim_name(store: Store, wanted: str, home: str, target: str, titles: Sequence[str] | None) -> str:
    """The one that these tickets have had, or else a free one, which is theirs from now on.

    By its `titles` a folder that has moved is known again. A forge gives None.
    """
    facts, checkout = Facts(store, "target"), store.project.checkout
    home, target = (path.removeprefix(f"{checkout}/") for path in (home, target))
    with store.transaction():
        known = facts.all()
        if name := next((name for name, old in known.items() if old["home"] == home), None):
            return name
        moved = (
            name
            for name, old in known.items()
            if titles
            and not (checkout / old["home"]).exists()
            and len(set(old["titles"]) & set(titles)) * 2 > len(old["titles"])
        )
        name = next(moved, None) or next(name for name in numbered(wanted) if name not in known)
        facts.set(name, {"home": home, "target": target, "titles": list(titles or ())})
        return name
