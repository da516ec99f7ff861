"""The code map on Django's sdist, and on made-up repositories of 400 and 30,000 files.

python -m benchmarks.map [django] [400] [30000]
"""

import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from alf_tui.codemap.atlas import CACHE, Atlas
from alf_tui.gates import diff
from alf_tui.project import Project
from seats.repository import Repository
from tests.codemap.real import commit_all, unpack_django
from tests.support.factory import ALF
from tests.support.machine import bare_environment

TICKET = """# Let a member renew a loan

**What to build:** The account page lists each loan with its due date and a button to renew it. `{}` refuses
when another member has reserved the item or a fee is unpaid, and the form shows that message.

- [ ] A renewal moves the date and sends an email
- [ ] The admin report and the export count renewals
"""
NOUNS = "account loan member item fee form page report email date order cache token query user file"
VERBS = "get list send renew count export check parse save load build move show find"


def made_up(folder, count):
    """Each file imports another, and defines a class and eight functions from a small stock of words."""
    pick, repo = random.Random(1), folder / "repo"
    nouns, verbs = NOUNS.split(), VERBS.split()
    for number in range(count):
        other = pick.randrange(number + 1) // 10
        text = f"from d{other // 100}.f{other} import entry{other}\n\n\ndef entry{number}():\n    return 1\n"
        text += f"\n\nclass {pick.choice(nouns).title()}{number}:\n"
        for _ in range(7):
            name = f"{pick.choice(verbs)}_{pick.choice(nouns)}"
            text += f"    def {name}(self, given):\n        return entry{other}() + given.{name}()\n\n"
        path = repo / f"d{number // 100}/f{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    commit_all(repo)
    return repo


def cpu():
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def report(label, work, times, before=lambda: None):
    taken = []
    for _ in range(times):
        before()
        began, spent = time.perf_counter(), cpu()
        answer = work()
        taken.append((time.perf_counter() - began, cpu() - spent))
        assert answer, f"{label} gave nothing"
    wall, used = (statistics.median(column) * 1000 for column in zip(*taken, strict=True))
    print(f"  {label:<44}{wall:>9.1f} ms {used:>9.1f} ms of CPU", flush=True)


def measure(repo, symbol, common, merged):
    project = Project.find(repo)
    repository, cache = Repository(project.checkout, project.git_dir), project.state / CACHE
    atlas = Atlas(repository, cache)

    def ask(name):
        return b'"line"' in subprocess.check_output([ALF, "map", name, "--json"], cwd=repo)

    def merge():
        for path in merged:
            path.write_text(path.read_text().replace("  return ", "  return  ", 1))
        commit_all(repo)

    report("map SYMBOL, cold", lambda: ask(symbol), 3, lambda: cache.unlink(missing_ok=True))
    print(f"  the cache is {cache.stat().st_size / 1e6:.0f} MB")
    report("map SYMBOL, after a ten-file merge", lambda: ask(symbol), 5, merge)
    report("map SYMBOL", lambda: ask(symbol), 9)
    report(f"map {common}", lambda: ask(common), 9)
    report("refresh in the engine, after such a merge", lambda: not atlas.refresh("HEAD"), 5, merge)
    base = repository.resolve("HEAD~")
    changes = diff.parse(repository.patch(base, "HEAD", 1 << 20))
    assert len(changes) == 10
    report("a ticket's slice", lambda: atlas.slice(base, TICKET.format(symbol)), 21)
    report("callers of a change to two files", lambda: atlas.callers(base, changes[:2]), 21)
    report("callers of a change to ten", lambda: atlas.callers(base, changes), 21)


def main():
    for subject in sys.argv[1:] or ["django", "400", "30000"]:
        with tempfile.TemporaryDirectory() as temporary:
            os.environ.clear()
            os.environ.update(bare_environment(temporary))
            print(f"{subject}, at a load of {os.getloadavg()[0]:.1f}")
            if subject == "django":
                repo = unpack_django(Path(temporary))
                names = "shortcuts core/paginator forms/models http/request urls/base utils/text utils/html"
                names += " contrib/auth/forms template/loader views/generic/list"
                measure(repo, "get_object_or_404", "Model", [repo / f"django/{n}.py" for n in names.split()])
            else:
                repo = made_up(Path(temporary), int(subject))
                measure(repo, "entry1", "get_user", [repo / f"d0/f{number}.py" for number in range(10)])


if __name__ == "__main__":
    main()
