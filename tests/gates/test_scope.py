import pytest

from alf_tui.gates.scope import GUARDED, unasked
from tests.gates.test_diff import changes

MIGRATION, API, CI = "shop/migrations/0002_x.py", "docs/openapi.yaml", ".github/workflows/check.yml"
KINDS = {CI: "ci", API: "contract", "registry.json": "registry", MIGRATION: "migration"}


@pytest.fixture
def diff():
    return changes({}, {path: path for path in KINDS})


@pytest.mark.parametrize(
    ("ticket", "asked"),
    [
        ("Sort the shop's list, as the docs say, in shop/views.py.", []),
        ("Add a `due` column to loans.", [MIGRATION]),
        ("A new loans\ntable.", [MIGRATION]),
        ("Add an endpoint for loans.", [API]),
        ("`GET /loans` lists them.", [API]),
        ("Run the linter in CI.", [CI]),
        ("Edit check.yml.", [CI]),
        ("Tidy `.github/workflows/`.", [CI]),
        ("Register the plugin.", ["registry.json"]),
        ("Do not touch CI or the API. No migration is needed.", []),
        ("No schema changes, but add an endpoint.", [API]),
        ("## Out of scope\n\n- CI\n\n## Criteria\n\n- [ ] The migration runs", [MIGRATION]),
    ],
)
def test_what_a_ticket_asks_for(diff, ticket, asked):
    assert unasked(diff, ticket, GUARDED) == [hit for hit in KINDS.items() if hit[0] not in asked]


def test_ordinary_paths_are_not_guarded():
    paths = [
        "src/registry.py",
        "db/migrations/loader.py",
        "tests/a/migrations/0001_x.py",
        "docs/migrations/2.md",
    ]
    assert unasked(changes({}, {path: path for path in paths}), "", GUARDED) == []


def test_moving_a_guarded_file_away_counts():
    assert unasked(changes({CI: "x"}, {"old.yml": "x"}), "", GUARDED) == [(CI, "ci")]


def test_a_kind_of_the_persons_own_is_asked_for_by_its_name(diff):
    guarded = {"manual": ["docs/"]}
    assert unasked(diff, "Sort it.", guarded) == [(API, "manual")]
    assert unasked(diff, "Update the manual.", guarded) == []
