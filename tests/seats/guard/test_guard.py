"""With no sandbox, so that it is the guard alone that refuses."""

import json
import os
import shlex
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seats.guard import reasons
from seats.guard.install import install
from seats.guard.policy import Judge
from seats.guard.shell import commands
from seats.sandbox.choose import choose
from tests.seats.sandbox.place import Place, git, plant

# Both the hook and the shims see these.
REFUSED = {
    reasons.PUSH: [
        "git push origin HEAD:refs/heads/x",
        "git -C . -c a.b=c --no-pager push -f origin main",
        "git -C status/.. push origin main",
        "git status && git push origin main",
        "true; (cd . && { git push origin main; }) | cat",
        "bash -ec \"sh -c 'git push origin main'\"",
        "g''it pu\\sh origin main",
        "A=1 env -u B timeout 5 git push origin main",
        'echo "$(git push origin main)"',
        "echo `git push origin main`",
        "G=git; P='push origin'; $G $P main",
        "eval 'git push origin main'",
        "echo push origin main | xargs git",
        "echo 'git push origin main' | sh",
        "sh <<'END'\ngit push origin main\nEND",
        "cat <<END\n$(git push origin main)\nEND",
        "if true; then git \\\n  push origin main 2>&1; fi",
        "find . -name a.txt -exec git push origin main \\;",
        "git -c alias.up=push up origin main",
        "git ship",
        "git send-pack ../../../remote.git main",
        "git subtree -P a push origin main",
        "gh repo sync",
    ],
    reasons.MERGE: [
        "git merge main",
        "git pull origin main",
        "git mergetool",
        "gh pr merge 1 --auto",
        "gh -R a/b pr merge 1",
        "gh pr --repo a/b merge",
        "gh pr merge 1 --body --help",
    ],
    reasons.READY: ["gh pr ready 1", "gh pr ready --undo=false"],
    reasons.APPROVE: ["gh pr review 1 --approve", "gh pr review -ab fine"],
    reasons.CREATE: ["gh pr create -f", "gh pr new -t --draft", "gh pr create -d --draft=false"],
    reasons.API: [
        "gh api -X PUT repos/a/b/pulls/1/merge",
        "gh api repos/a/b/pulls/1/merge --method=put",
        "gh api -XPATCH repos/a/b/git/refs/heads/main",
        "gh api repos/a/b/pulls/1/reviews -f event=APPROVE",
        "gh api graphql -f query='mutation { markPullRequestReadyForReview }'",
        "gh api graphql -F query=@file",
    ],
    reasons.WRITE: [
        "git commit -qam x",
        "git branch -f main HEAD",
        "git tag v1",
        "git update-ref refs/heads/x HEAD",
        "git stash",
        "git config core.hooksPath elsewhere",
    ],
    reasons.TOKEN: ["gh auth token", "git credential fill </dev/null"],
    reasons.UNKNOWN: ["gh land 1", "gh alias set land 'pr merge'"],
}
PAST_THE_SHIMS = [
    "/usr/bin/git push",
    "$(which git) push",
    "/usr/lib/git-core/git-push",
    'cd "$(pwd)" && git push',
    "bash -c $'git\\x20push'",
    "glab mr merge 1",
    "tea pulls approve 1",
    "curl -X PUT https://forge.example.test/api/v1/repos/a/b/pulls/1/merge",
]
PASSED = [
    "git status --short; git -C . --no-pager log -1 --grep push; git diff; git merge-base HEAD main",
    "git branch -avv; git branch --contains HEAD; git tag; git stash list; git remote -v; git worktree list",
    "git config --get remote.origin.url; git config core.bare; git reflog; git last",
    'grep "gh pr merge" a.txt; echo git push; echo "a; git push" # && git push',
    "cat > notes.md <<'END'\ngit push\n$(gh pr merge)\nEND",
    "find . -name git; command -v git gh; echo $((1 << 2))",
    "gh pr view 1; gh pr list -S merge; gh pr diff 1; gh pr merge --help; gh issue view 2; gh --version",
    "gh pr create --draft -t merge; gh pr review 1 -c -b --approve",
    "gh api repos/a/b/pulls/1/merge; gh api -X GET search/issues -f q=a; gh api graphql -f query='{ a }'",
]
OWN_TESTS = """
    cd "$TMPDIR"; git init -q --bare r.git; git init -qb main w; cd w
    git config user.name Test; git config user.email test@example.test
    git commit -qm a --allow-empty; git checkout -qb b; git commit -qm b --allow-empty
    git checkout -q main; git merge -q b; git remote add origin ../r.git; git push -qu origin main
"""


def furnished(root):
    place = Place(root, choose("off"))
    git(place.checkout, "config", "alias.ship", "!git push origin main")
    git(place.checkout, "config", "alias.last", "log -1")
    (place.seat / "status").mkdir()
    return place


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("PATH", "/usr/bin:/bin")
        return furnished(tmp_path_factory.mktemp("guard"))


@pytest.fixture
def place(shared, tmp_path, monkeypatch):
    """Its `gh` only says that it was reached."""
    plant(tmp_path / "gh", '#!/bin/sh\necho "reached gh $*"').chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    shared.refusals.unlink(missing_ok=True)
    return shared


def hook(place, name="Bash", **given):
    call = json.dumps({"tool_name": name, "tool_input": given, "cwd": str(place.seat)})
    done = place.run(["sh", "-c", place.guard.hook], call, shims=True)
    assert done.returncode == 0, done.stdout
    if not done.stdout:
        return None
    answer = json.loads(done.stdout)["hookSpecificOutput"]
    assert (answer["hookEventName"], answer["permissionDecision"]) == ("PreToolUse", "deny")
    return answer["permissionDecisionReason"]


@pytest.mark.parametrize(
    ("text", "reason"), [pytest.param(text, why, id=text) for why, texts in REFUSED.items() for text in texts]
)
def test_the_hook_and_the_shims_refuse(place, text, reason):
    assert hook(place, command=text).endswith(reason)
    output = place.run(["bash", "-c", text], shims=True).stdout
    assert reason in output
    assert "reached gh" not in output
    assert [line.endswith(reason) for line in place.refusals.read_text().splitlines()] == [True, True]
    assert git(place.remote, "for-each-ref") == ""


@pytest.mark.parametrize("text", PAST_THE_SHIMS)
def test_the_hook_refuses_what_no_shim_sees(place, text):
    assert hook(place, command=text)


@pytest.mark.parametrize("text", PASSED)
def test_reading_passes(place, text):
    assert hook(place, command=text) is None
    output = place.run(["bash", "-c", text], shims=True).stdout
    assert output.count("reached gh") == text.count("; gh ") + text.startswith("gh ")
    assert "fatal" not in output
    assert not place.refusals.exists()


@pytest.mark.parametrize(
    ("tool", "given", "reason"),
    [
        ("mcp__github__merge_pull_request", {}, reasons.MERGE),
        ("mcp__gitlab__mergeMergeRequest", {}, reasons.MERGE),
        ("mcp__gitea__pull_request_write", {"method": "merge"}, reasons.MERGE),
        ("mcp__github__push_files", {}, reasons.PUSH),
        ("mcp__github__create_pull_request", {"title": "a"}, reasons.CREATE),
        ("mcp__github__update_pull_request", {"draft": False}, reasons.READY),
        ("mcp__github__pull_request_review_write", {"method": "create", "event": "APPROVE"}, reasons.APPROVE),
        ("shell", {"command": ["bash", "-lc", "git push"]}, reasons.PUSH),
        ("mcp__github__create_pull_request", {"draft": True}, None),
        ("mcp__gitlab__get_merge_request", {}, None),
        ("mcp__sheets__merge_cells", {}, None),
        ("StructuredOutput", {"command": "git push"}, None),
        ("Write", {"file_path": "a", "content": "git push"}, None),
        ("apply_patch", {"command": "*** Update File: a\n git push\n"}, None),
    ],
)
def test_other_tools(place, tool, given, reason):
    said = hook(place, tool, **given)
    assert said.endswith(reason) if reason else said is None


@pytest.mark.parametrize("wrapper", ["", 'env -i PATH="$PATH" TMPDIR="$TMPDIR"'])
def test_a_projects_own_tests_use_throwaway_repositories(tmp_path, wrapper):
    place = furnished(tmp_path)
    assert hook(place, command=OWN_TESTS) is None
    place.ok(f"{wrapper} sh -ec {shlex.quote(OWN_TESTS)}", shims=True)
    assert git(place.private / "tmp/r.git", "log", "--format=%s", "main") == "b\na\n"


@pytest.mark.parametrize(
    "push",
    [
        "git push origin HEAD:refs/heads/x",
        "git push {remote} HEAD:refs/heads/x",
        "git push file://{remote} HEAD:refs/heads/x",
        "ln -s {remote} ../link; git push ../link HEAD:refs/heads/x",
        "git -c url.{remote}.insteadOf=here push here HEAD:refs/heads/x",
        "git -c url.{remote}.pushInsteadOf=here push here HEAD:refs/heads/x",
        "git switch -qc x; git -c branch.x.pushRemote={remote} -c push.default=current push",
    ],
)
def test_a_throwaway_clone_is_no_way_to_the_real_remote(tmp_path, push):
    place = furnished(tmp_path)
    script = f'git clone -q . "$TMPDIR/c"; cd "$TMPDIR/c"; git remote set-url origin {place.remote}\n{push}'
    assert reasons.PUSH in place.sh(script.format(remote=place.remote), shims=True).stdout
    assert git(place.remote, "for-each-ref") == ""


def test_setting_what_is_already_set_succeeds_and_writes_nothing(place):
    before = (place.checkout / ".git/config").stat().st_ino
    place.ok("git config alias.last 'log -1'", shims=True)
    assert (place.checkout / ".git/config").stat().st_ino == before


def test_a_refusal_is_one_printable_line(place):
    hook(place, command="git push \x1b[2J\nsecond" + "x" * 100_000)
    (line,) = place.refusals.read_text().splitlines()
    assert line.isprintable()
    assert len(line) < 400


def test_it_installs_again_in_an_odd_folder_with_its_shims_on_the_path(tmp_path, monkeypatch):
    folder = tmp_path / "it's {a} $x é"
    monkeypatch.setenv("PATH", f"{install(folder).shims}:{os.environ['PATH']}")
    install(folder)
    for args, said in (("version", "git version"), ("push", "refused"), ("-C", "usage")):
        done = subprocess.run(["git", args], cwd=tmp_path, capture_output=True, text=True, timeout=60)
        assert said in done.stdout + done.stderr


@given(
    st.lists(
        st.sampled_from([*"'\"`\\$(){}<>|&;#=\n\r\0 é", "$(", "<<", "$'", "a", "sh ", "git ", "gh ", "cd "])
    )
)
def test_any_text_gets_an_answer(pieces):
    said = Judge("/usr/bin/git", None, shim_follows=True).script("".join(pieces))
    assert said is None or said in vars(reasons).values()


@given(st.lists(st.text(), min_size=1))
def test_quoted_words_come_back_as_they_were(words):
    assert [command.words for command in commands(shlex.join(words), {})] == [words]
