"""Twenty tickets on a real open-source project, with its own tests, as `alf-tui init` sets it up."""

import subprocess
import tarfile

import pytest
import yaml

from alf_tui.store import jobs
from tests.journeys import downloads
from tests.journeys.lanes import most_at_once
from tests.support.factory import ALF, TARGET
from tests.support.offline import run_offline

pytestmark = pytest.mark.real

CHAINS = {1: [], 2: [1], 3: [2], 4: [3], 5: [4], 6: [], 7: [6]}
DIAMONDS = {8: [], 9: [8], 10: [8], 11: [9, 10], 12: [11], 13: [11], 14: [11], 15: [12, 13, 14]}
BLOCKERS = CHAINS | DIAMONDS | {16: [1, 3], 17: [5, 7], 18: [], 19: [], 20: [15, 17]}
JOINED = {11, 15, 17, 20}  # no one blocker's branch has all the others


def ancestors(ticket):
    return {ticket}.union(*map(ancestors, BLOCKERS[ticket]))


def change(ticket):
    """It imports its blockers' modules, so its test passes only on a base that has them."""
    imports = "".join(f"import inflection.word{each}\n" for each in BLOCKERS[ticket])
    code = f"import inflection\n{imports}\nWORD = inflection.ordinalize({ticket})\n"
    test = f"from inflection.word{ticket} import WORD\n\ndef test():\n    assert '{ticket}' in WORD\n"
    return {f"inflection/word{ticket}.py": code, f"test_word{ticket}.py": test}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    named = {str(path.relative_to(folder)): path for path in files}
    own = (".git/index", ".git/HEAD", ".git/config")
    return {name: path.read_bytes() for name, path in named.items() if name in own or name[:5] != ".git/"}


def test_twenty_tickets_with_chains_and_diamonds(factory, home, monkeypatch):
    [sdist] = downloads.python("inflection==0.5.1", source=True).glob("*.tar.gz")
    wheels = downloads.python("pytest==8.3.5", "setuptools==75.8.0", "wheel==0.45.1")
    with tarfile.open(sdist) as archive:
        for member in archive:
            if member.isfile() and ".egg-info" not in member.name and member.name[-4:] != ".pyc":
                factory.write({member.name.partition("/")[2]: archive.extractfile(member).read().decode()})
    main = factory.commit({".gitignore": "__pycache__/\n", ".alf/config.yaml": None})
    # Compiling takes time, and pip takes "0" here to mean that it is not to.
    index = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(wheels), "PIP_NO_COMPILE": "0"}
    for name, value in index.items():
        monkeypatch.setenv(name, value)

    done = run_offline([ALF, "init"], cwd=factory.repo, home=home, env=index)
    assert done.returncode == 0, done.stdout + done.stderr
    written = yaml.safe_load(factory.project.config_file.read_text())
    assert written["checks"] == {"test": ".venv/bin/python -m pytest -q"}
    factory.configure(**{name: value for name, value in written.items() if name not in ("agents", "roles")})
    for ticket, blockers in BLOCKERS.items():
        factory.ticket(ticket, *blockers)
        factory.script("developer", ticket, {"write": change(ticket)})
    before = contents(factory.repo)

    rows = factory.run()
    assert factory.flags() == {str(ticket): "DONE" for ticket in BLOCKERS}
    for ticket, blockers in BLOCKERS.items():
        card = rows[str(ticket)].card
        under = [rows[str(each)].card for each in blockers]
        assert factory.git("rev-list", f"{card.base}..{card.branch}") == card.sha
        assert factory.git("rev-parse", f"{card.sha}^@") == factory.git("rev-parse", card.base)
        if ticket in JOINED:
            assert (
                factory.git("rev-list", "--no-merges", card.base, *(f"^{each.sha}" for each in under)) == ""
            )
        else:
            assert card.base == (under[-1].branch if under else "main")
        assert set(factory.git("diff", "--name-only", card.base, card.sha).split()) == set(change(ticket))
        everything = {path for each in ancestors(ticket) for path in change(each)}
        assert set(factory.git("diff", "--name-only", main, card.sha).split()) == everything
        assert "The new tests fail without the change" in factory.body(ticket)
        assert len(factory.calls("developer", ticket)) == len(factory.calls("reviewer", ticket)) == 1
    assert most_at_once(factory) == 2
    ran = [job for row in rows.values() for job in jobs.of_run(factory.store, row.key)]
    assert sum(job.kind == "setup" for job in ran) == 4
    after = contents(factory.repo)
    assert after.keys() == before.keys()
    assert all(name.startswith(TARGET) for name in after if after[name] != before[name])
    assert factory.git("rev-parse", "main") == main

    for ticket in BLOCKERS:
        factory.git("merge", "-q", "--no-edit", rows[str(ticket)].card.branch)
    factory.run()
    assert set(factory.flags().values()) == {"MERGED"}
    python = factory.project.state / "seats/Reviewer/.venv/bin/python"
    suite = subprocess.run([python, "-m", "pytest", "-q"], cwd=factory.repo, capture_output=True, text=True)
    assert "475 passed" in suite.stdout  # the project's 455, and one for each ticket
