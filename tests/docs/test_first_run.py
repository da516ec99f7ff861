"""docs/first-run.md, followed line by line. Only the agents are scripted."""

import re
import shlex

from tests.docs.pages import blocks
from tests.support.machine import ROOT


def test_the_first_run_goes_as_it_is_told(factory, home, monkeypatch):
    factory.write({".alf/config.yaml": None})
    (claude := home / "bin/claude").parent.mkdir()  # for `init` to find; it only tells its sign-in
    claude.write_text("""#!/bin/sh\necho '{"loggedIn": true}'\n""")
    claude.chmod(0o755)
    monkeypatch.setenv("PATH", str(claude.parent), prepend=":")
    stop = {"say": {"status": "stop", "stop": "out_of_scope", "summary": "It needs a route."}}
    factory.script("developer", 2, stop, {}, {"write": {"t2.txt": "quoted\n"}})

    codes = []
    for block in blocks("console", "markdown", pages=[ROOT / "docs/first-run.md"]):
        if block.language == "markdown":
            factory.write({re.findall("`(.*?)`", block.lead)[-1]: block.text})
            continue
        for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", block.text, re.M):
            program, *words = shlex.split(command)
            if program == "git":
                factory.git(*words)
                continue
            done = factory.alf(*words, expect=None)
            codes.append(done.returncode)
            lines = (re.escape(line).replace("…", ".*") for line in shown.splitlines() if line != "…")
            pattern = "(?s:.*)".join(f"^{line}$" for line in lines)
            assert re.search(pattern, done.stdout + done.stderr, re.M), (
                f"{command}\n{done.stdout}{done.stderr}"
            )
            if words == ["init"]:
                factory.configure()

    assert codes == [0, 0, 3, 0, 0, 0, 0, 0, 0, 0]
    assert "Status: done" in (factory.repo / ".scratch/export/issues/01-columns.md").read_text().replace(
        "*", ""
    )
    draft = factory.rows()["2"].card
    assert draft.base == "main" and factory.git("show", f"{draft.branch}:t2.txt") == "quoted"
