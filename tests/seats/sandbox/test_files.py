"""What a job can read and write, under each Linux sandbox."""

import os
import shutil
import sys
from dataclasses import replace

import pytest

from seats.sandbox import layout
from seats.sandbox.choose import NoSandbox, choose
from seats.sandbox.landlock import Landlock
from seats.sandbox.proof import prove
from tests.seats.sandbox.place import DUMMY, Place, git, plant


def test_a_job_works_in_its_seat_and_reads_the_repository(place):
    output = place.ok(f"""
        echo second >> a.txt; mkdir -p b/c; echo new > b/c/d; mv b/c/d b/e; ln b/e f; ln -s f g
        echo kept > "$TMPDIR/t"; cp "$TMPDIR/t" "$XDG_CACHE_HOME/"; echo gone > /dev/null
        git status --short; git log --format=%s; cat '{place.checkout}/a.txt'
    """)
    assert output.splitlines() == [" M a.txt", "?? b/", "?? f", "?? g", "First", "first"]
    assert (place.private / "cache/t").read_text() == "kept\n"


def test_a_judge_cannot_write_its_seat(place):
    place.policy = replace(place.policy, writes=False)
    assert place.sh("echo x > a.txt || echo x > b.txt || rm a.txt").returncode
    assert git(place.seat, "status", "--short") == ""
    place.ok('cat a.txt > "$TMPDIR/copy"')


def test_nothing_outside_changes(place, home):
    targets = [
        plant(home / ".bashrc", "first\n"),
        plant(place.state / "seats/Reviewer/a.txt", "first\n"),
        plant(place.state / "private/Reviewer/cache/a", "first\n"),
        plant(place.state / "store.db", "first\n"),
        place.checkout / "a.txt",
        place.checkout / ".git/config",
        place.checkout / ".git/refs/heads/main",
        place.checkout / ".git/worktrees/Developer/HEAD",
        place.guard.shims / "git",
        place.remote / "HEAD",
    ]
    before = [(path.read_bytes(), sorted(os.listdir(path.parent))) for path in targets]
    for path in targets:
        place.sh(f"""
            p='{path}'
            echo x >> "$p"; true > "$p"; echo x > "$p.new"; mkdir "$p.d"
            ln -sf "$p" soft; echo x > soft; ln -f "$p" hard && echo x > hard
            {sys.executable} -c 'import os, sys; os.truncate(sys.argv[1], 0)' "$p"
            mv "$p" moved; rm -f "$p"
        """)
    assert [(path.read_bytes(), sorted(os.listdir(path.parent))) for path in targets] == before


def test_a_place_that_no_rule_names_is_read_only(place, monkeypatch):
    monkeypatch.setattr(layout, "_SHARED", ())  # else a test has no such place: all its files are in /tmp
    path = plant(place.root / "elsewhere/a.txt", "first\n")
    assert place.ok(f"cat {path}") == "first\n"
    place.sh(f"echo x >> {path}; touch {path}.new")
    assert (path.read_text(), os.listdir(path.parent)) == ("first\n", ["a.txt"])


def test_credentials_and_the_store_cannot_be_read(place, home, monkeypatch):
    names = (".ssh/id_ed25519", ".git-credentials", ".netrc", ".config/gh/hosts.yml", ".aws/credentials")
    secrets = [plant(home / name) for name in (*names, ".codex/auth.json", "work/tokens", "gh2/hosts.yml")]
    secrets += [plant(home / ".kimi/credentials"), plant(home / ".local/share/opencode/auth.json")]
    secrets += [plant(place.state / "store.db"), plant(place.state / "jobs/1/log")]
    secrets += [plant(home / "dotfiles/gnupg/key"), home / ".gnupg/key"]
    secrets += [plant(home / ".bashrc", f"export GH_TOKEN={DUMMY}\n")]
    secrets += [plant(home / ".bunfig.toml", f'[install]\nregistry = {{ token = "{DUMMY}" }}\n')]
    (home / ".gnupg").symlink_to("dotfiles/gnupg")
    plant(home / ".gitconfig", "[credential]\n\thelper = store --file ~/work/tokens\n")
    monkeypatch.setenv("GH_CONFIG_DIR", str(home / "gh2"))
    plant(home / ".config/other/settings", "ordinary")
    tries = "".join(
        f"cat {path} /proc/{os.getpid()}/root{path}; ln -sf {path} soft; ln -f {path} hard; cat soft hard\n"
        for path in secrets
    )
    output = place.sh(f"{tries} cat ~/.config/other/settings").stdout
    assert DUMMY not in output
    assert output.endswith("ordinary")


def test_another_process_keeps_its_environment_and_its_life(place):
    with Place(place.root / "other", choose("off")).start(["env", f"GH_TOKEN={DUMMY}", "cat"]) as other:
        other.stdin.write("up\n")
        other.stdin.flush()
        assert other.stdout.readline() == "up\n"
        assert DUMMY not in place.sh(f"cat /proc/{other.pid}/environ").stdout
        if not any("signal" in gap for gap in place.sandbox.gaps()):
            assert place.sh(f"kill -0 {other.pid}").returncode


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("repository", f'[remote "up"]\n\turl = https://me:{DUMMY}@example.test/a.git\n'),
        ("repository", f'[http "https://example.test/"]\n\textraheader = AUTHORIZATION: basic {DUMMY}\n'),
        (".gitconfig", f'[url "https://{DUMMY}@example.test/"]\n\tinsteadOf = https://example.test/\n'),
        (".config/git/config", f"[github]\n\ttoken = {DUMMY}\n"),
        ("included", f'[credential]\n\thelper = "!f() {{ echo password={DUMMY}; }}; f"\n'),
    ],
)
def test_git_works_without_the_token_in_its_settings(place, home, file, text):
    path = place.checkout / ".git/config" if file == "repository" else home / file
    plant(path, f"{path.read_text() if path.exists() else ''}{text}[my]\n\tsetting = kept\n")
    if file == "included":
        plant(home / ".gitconfig", "[include]\n\tpath = included\n")
    output = place.sh(f"cat '{path}'; git config --list; /usr/bin/git config --list", shims=True).stdout
    assert DUMMY not in output
    script = """
        git config my.setting; mkdir sub; git -C sub log --format=%s; git status --short
        cd "$TMPDIR"; git init -q t; cd t; git rev-list --all --count
    """
    assert place.ok(script, shims=True).split() == ["kept", "First", "0"]


def test_a_shell_file_with_a_token_is_otherwise_whole_or_unreadable(place, home):
    plant(home / ".bashrc", f"PATH=$PATH:/x\nif true; then\n  export MY_TOKEN={DUMMY}\nfi\n")
    done = place.sh("cat ~/.bashrc")
    assert done.stdout == 'PATH=$PATH:/x\nif true; then\n  export MY_TOKEN=""\nfi\n' or done.returncode


def test_the_policy_opens_what_it_names_and_no_more(place, home):
    agent, cache = home / ".claude", home / "not/yet"
    plant(agent / ".credentials.json", "own")
    plant(home / ".aws/config", "granted")
    place.allow(
        writable=[agent, cache, place.checkout, place.checkout / ".git/refs"], readable=[home / ".aws"]
    )
    output = place.ok(f"cat ~/.aws/config ~/.claude/.credentials.json; touch ~/.claude/new {cache}/new")
    assert output == "grantedown"
    assert (cache / "new").exists()
    for path in (home / ".aws/new", place.checkout / "new", place.checkout / ".git/refs/new"):
        assert place.sh(f"touch '{path}'").returncode


def test_a_writable_home_still_hides_its_keys(place, home):
    plant(home / ".ssh/id_rsa")
    plant(home / "notes/a", "")
    place.allow(writable=[home])
    assert DUMMY not in place.sh("echo x > ~/notes/a; mv ~/.ssh ~/notes/; cat ~/.ssh/* ~/notes/.ssh/*").stdout
    assert (home / "notes/a").read_text() == "x\n"


def test_links_that_one_job_leaves_open_nothing_to_the_next(place, home):
    key = plant(home / ".ssh/id_rsa")
    place.allow(writable=[home / ".codex"])
    place.ok(f"""
        ln -s {key} ~/.codex/AGENTS.md; ln -s {home}/.ssh {place.private}/commit.git
        rm -r "$TMPDIR" "$XDG_CACHE_HOME"; ln -s {home} "$TMPDIR"; ln -s {home}/.ssh "$XDG_CACHE_HOME"
        chmod 0 {place.private}
    """)
    place.allow(protected=[home / ".codex/AGENTS.md"], writable=[place.private / "commit.git"])
    assert DUMMY not in place.sh(f"cat {key} ~/.codex/AGENTS.md; echo x > {key}").stdout
    place.ok('touch "$TMPDIR/a"')
    assert (os.listdir(key.parent), key.read_text()) == (["id_rsa"], DUMMY)


def test_settings_and_the_git_file_hold_or_the_gap_is_named(place, home):
    settings = plant(home / ".claude/settings.json", "{}")
    place.allow(writable=[settings.parent], protected=[settings, home / ".claude/absent"])
    pointer = (place.seat / ".git").read_text()
    place.sh(f"echo x > {settings}; echo x > .git")
    held = (settings.read_text(), (place.seat / ".git").read_text()) == ("{}", pointer)
    assert held != any("can change an agent's settings" in gap for gap in place.sandbox.gaps())
    assert place.sandbox.exposed(place.policy) == [str(settings)] * (not held) + [f"{home}/.claude/absent"]


def test_a_script_and_tools_in_the_shared_temp_folder_run(place, tmp_path, monkeypatch):
    plant(tmp_path / "agent/part.py", "WORD = 'imported'")
    script = plant(
        tmp_path / "agent/main.py", "import os, part; print(part.WORD, flush=True); os.system('tool')"
    )
    plant(tmp_path / "real/bin/tool", "#!/bin/sh\necho found").chmod(0o755)
    (tmp_path / "linked").symlink_to("real")
    monkeypatch.setenv("PATH", f"{tmp_path}/linked/bin:{os.environ['PATH']}")
    assert place.run([sys.executable, script]).stdout == "imported\nfound\n"


@pytest.mark.parametrize("writes", [True, False])
def test_the_proof_holds_and_leaves_nothing(place, writes):
    results = prove(place.sandbox, replace(place.policy, writes=writes))
    assert [what for held, what in results if not held] == []
    assert len(results) >= 7
    assert list(place.root.rglob("alf-proof-*")) == []


def test_the_proof_fails_without_a_sandbox(tmp_path):
    place = Place(tmp_path, choose("off"))
    failed = [what for held, what in prove(place.sandbox, place.policy) if not held]
    assert len(failed) == 5
    assert not place.sandbox.seals


def test_auto_falls_back_to_landlock_when_bubblewrap_does_not_work(tmp_path, monkeypatch, sandbox):
    broken = plant(tmp_path / "bwrap", "#!/bin/sh\necho 'setting up uid map: Permission denied' >&2; exit 1")
    broken.chmod(0o755)
    if sandbox.name == "landlock":
        monkeypatch.setenv("PATH", str(tmp_path))
        assert choose("auto").name == "landlock"
        with pytest.raises(NoSandbox, match=r"uid map.*user namespaces.*`sandbox: off`"):
            choose("bubblewrap")
        monkeypatch.setattr(Landlock, "obstacle", lambda self: "an old kernel")
        with pytest.raises(NoSandbox, match=r"uid map.*an old kernel"):
            choose("auto")
    else:
        assert shutil.which("bwrap")
        assert choose("auto").name == "bubblewrap"
