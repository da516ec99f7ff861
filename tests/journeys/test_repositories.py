"""Repositories as people have them. Each works, or stops with the cause and the remedy."""
# ruff: noqa: F811

import os
import shutil
import subprocess

import pytest

from tests.journeys.one_ticket import drafted, factory, hook, parked  # noqa: F401
from tests.support.factory import TARGET
from tests.support.machine import system


def other_repository(factory, name, files):
    path = factory.stage / name
    factory.git("init", "-q", "-b", "main", str(path))
    for file, text in files.items():
        (path / file).write_text(text)
    commit_in(factory, path)
    return path


def commit_in(factory, path):
    factory.git("add", "-A", cwd=path)
    identity = ("-c", "user.name=Other", "-c", "user.email=other@example.com")
    factory.git(*identity, "commit", "-qm", "Elsewhere", "--allow-empty", cwd=path)
    return factory.git("rev-parse", "HEAD", cwd=path)


def clone_in_place(factory, *options):
    """The repository becomes a clone of what it was. Returns the origin."""
    origin = factory.repo.rename(factory.stage / "origin")
    factory.git("clone", "-q", *options, origin.as_uri(), str(factory.repo), cwd=origin)
    shutil.copy(origin / ".git/info/exclude", factory.repo / ".git/info")
    factory.git("config", "user.name", "Test")
    factory.git("config", "user.email", "test@example.com")
    factory.configure()
    factory.ticket(1)
    return origin


# Branches and checkouts


@pytest.mark.parametrize("branch", ["master", "trunk", "release/2.x"])
def test_any_default_branch(make_factory, branch):
    factory = make_factory(branch=branch)
    factory.ticket(1)
    assert factory.run()["1"].card.base == branch
    drafted(factory, on=branch)


def test_origins_default_branch_outranks_main_and_a_stale_local_copy(factory):
    factory.git("switch", "-qc", "develop")
    origin = clone_in_place(factory)
    stale, fresh = factory.git("rev-parse", "HEAD"), commit_in(factory, origin)
    factory.git("fetch", "-q")
    factory.git("switch", "-q", "main")
    assert factory.run()["1"].card.base == "develop"
    drafted(factory, on=fresh)
    assert factory.git("rev-parse", "develop") == stale


def test_a_dirty_detached_checkout_is_neither_touched_nor_built_on(factory):
    factory.git("switch", "-q", "--detach")
    factory.commit({"detached.txt": "mine\n"})
    factory.write({"staged.txt": "mine\n"})
    factory.git("add", "staged.txt")
    factory.write({"README.md": "edited\n", "broken": "", "t1.txt": "mine\n"})

    def checkout():
        files = [*factory.repo.glob("[!.]*"), factory.repo / ".git/index", factory.repo / ".git/HEAD"]
        return {path: path.read_bytes() for path in files}

    before = checkout()
    factory.run()
    assert checkout() == before
    assert factory.git("diff", "--name-only", "main", drafted(factory)) == "t1.txt"


@pytest.mark.parametrize("bare", [False, True])
def test_started_in_a_folder_of_a_linked_worktree(factory, bare):
    factory.configure(copy=["key.local"], checks={"test": "test -e key.local"})
    factory.write({"key.local": ""})
    hook(factory, "pre-commit", "git diff --cached --name-only > t1.txt")
    linked = factory.stage.parent / "linked"
    factory.git("worktree", "add", "-qb", "feature", str(linked))
    for name in (".scratch", *([".alf", "key.local"] if bare else [])):
        (factory.repo / name).rename(linked / name)
    if bare:
        factory.git("config", "core.bare", "true")
    factory.repo = linked
    factory.alf("run", "work/issues", cwd=linked / ".scratch")
    assert factory.git("show", f"{drafted(factory)}:t1.txt") == "t1.txt"
    assert factory.git("status", "--porcelain", "--branch") == "## feature"


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none", "--sparse"])
def test_a_clone_of_only_a_part(factory, option):
    factory.commit({"deep/file.txt": "here\n"})
    factory.git("config", "uploadpack.allowFilter", "true")
    clone_in_place(factory, option)
    factory.configure(checks={"test": "test -e deep/file.txt && git log --oneline"})
    hook(factory, "pre-commit", "git log --oneline; git diff --cached; git diff --quiet")
    for ticket, blockers in ((2, []), (3, [1, 2])):
        factory.ticket(ticket, *blockers)
    rows = factory.run()
    assert factory.git("diff", "--name-only", "main", drafted(factory)) == "t1.txt"
    assert {"deep/file.txt", "t1.txt", "t2.txt", "t3.txt"} <= factory.files(rows["3"].card.branch)


def test_a_repository_that_hashes_with_sha256(make_factory, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    factory = make_factory()
    monkeypatch.delenv("GIT_DEFAULT_HASH")
    factory.ticket(1)
    hook(factory, "pre-commit", "git diff --cached --name-only > t1.txt")
    assert len(factory.run()["1"].card.sha) == 64
    assert factory.git("show", f"{drafted(factory)}:t1.txt") == "t1.txt"


def test_a_branch_that_has_the_name_stays_the_persons(factory):
    factory.git("branch", "alf/work/1-file-1")
    factory.run()
    assert drafted(factory) == "alf/work/1-file-1-2"
    assert factory.git("rev-parse", "alf/work/1-file-1") == factory.git("rev-parse", "main")


def test_a_branch_named_alf_is_in_the_way_until_it_is_renamed(factory):
    factory.git("branch", "alf")
    said = parked(factory, "cannot_start")
    assert "refs/heads/alf'" in said and "Rename the branch" in said
    factory.git("branch", "-m", "alf", "mine")
    factory.alf("unpark", 1)
    factory.run()
    drafted(factory)
    assert len(factory.calls("developer", 1)) == len(factory.calls("reviewer", 1)) == 1


def test_leftovers_of_an_earlier_run_whose_store_is_gone(factory):
    earlier = factory.run()["1"].card
    shutil.rmtree(factory.project.state)
    del factory.store
    factory.script("developer", 1, {"write": {"again.txt": "again\n"}})
    factory.run()
    assert "again.txt" in factory.files(drafted(factory))
    assert factory.git("rev-parse", earlier.branch) == earlier.sha


def test_seats_that_were_deleted_or_pruned_are_made_again(factory):
    factory.run()
    shutil.rmtree(factory.project.state / "seats/Developer")
    shutil.rmtree(factory.repo / ".git/worktrees")
    factory.ticket(2)
    factory.run()
    assert factory.git("diff", "--name-only", "main", drafted(factory, 2)) == "t2.txt"


def test_one_ticket_that_cannot_start_does_not_starve_the_rest(factory):
    factory.configure(setup='test "$ALF_TICKET" != 1', lanes=1)
    factory.ticket(2)
    factory.ticket(3, 1)
    assert "`setup` failed" in parked(factory, "cannot_start")
    assert factory.flags() == {"1": "PARK", "2": "DONE", "3": "WAIT"}


# Identity and signing


def test_no_identity(factory):
    factory.git("config", "--remove-section", "user")
    factory.git("config", "user.useConfigOnly", "true")
    hook(factory, "pre-commit", "true")
    factory.run()
    assert factory.git("log", "-1", "--format=%an, %cn", drafted(factory)) == "alf-tui, alf-tui"
    assert "Set user.name and user.email" in factory.alf("doctor").stdout


@pytest.fixture
def key(factory, home):
    path = home / "keys/signing"
    path.parent.mkdir()
    subprocess.run([system("ssh-keygen"), "-qt", "ed25519", "-N", "", "-f", path], check=True)
    (home / "signers").write_text(f"test@example.com {path.with_suffix('.pub').read_text()}")
    settings = {"gpg.format": "ssh", "gpg.ssh.allowedSignersFile": home / "signers", "user.signingKey": path}
    for name, value in {**settings, "commit.gpgSign": "true"}.items():
        factory.git("config", "--global", name, str(value))
    return path


@pytest.mark.real
def test_every_commit_of_a_draft_is_signed_with_a_key_that_no_job_can_read(factory, key):
    factory.configure(checks={"test": f"! grep PRIVATE {key}"})
    hook(factory, "pre-commit", "true")
    factory.ticket(2)
    factory.ticket(3, 1, 2)
    top = factory.run()["3"].card.branch
    assert factory.git("log", "--format=%G?", f"main..{top}").split() == ["G"] * 4  # the join too


@pytest.mark.real
def test_a_signing_key_that_is_not_there_keeps_the_work(factory, key):
    away = key.rename(key.with_name("away"))
    assert "cannot be signed" in parked(factory, "cannot_start")
    assert factory.branches() == []
    assert "FAIL  commits cannot be signed" in factory.alf("doctor", expect=2).stdout
    away.rename(key)
    factory.alf("unpark", 1)
    factory.run()
    factory.git("verify-commit", drafted(factory))
    assert len(factory.calls("developer", 1)) == 1


# Odd characters


@pytest.mark.parametrize("name", ['my "répo" $(touch x) 漢:*\'[a]#\\', os.fsdecode(b"caf\xe9")])
def test_odd_characters_in_the_repositorys_path_and_in_a_title(make_factory, name):
    factory = make_factory(name=name, checks={"test": "git status"})
    title = "--force $(touch x) `id` ../ça va? [b]{{ 7*7 }}.lock"
    factory.ticket(1, title=title)
    hook(factory, "pre-commit", "git diff --cached --name-only > t1.txt")
    factory.run()
    branch = drafted(factory)
    assert branch == "alf/work/1-force-touch-x-id-ca-va-b-7-7-lock"
    assert factory.git("log", "-1", "--format=%s", branch) == factory.rows()["1"].title
    assert factory.git("show", f"{branch}:t1.txt") == "t1.txt"
    assert "$(touch x)" in factory.alf("show", 1).stdout


def test_odd_file_names_and_bytes_that_are_not_utf8(factory):
    latin = os.fsdecode(b"caf\xe9")
    names = [
        "-rf",
        "a b",
        'q"\\',
        "new\nline",
        ":(top)*",
        "漢字/é.txt",
        f"{latin}/{latin}.txt",
        f"test_{latin}.py",
    ]
    factory.commit({f"old/{name}": "old\n" for name in names} | {f"{latin}.md": "old\n"})
    factory.configure(setup="touch \"$(printf 'made\\351')\"")
    write = dict.fromkeys(names, "new\n") | {f"old/{name}": None for name in names}
    shell = f"printf 'caf\\351 TODO\\n' >> '{latin}.md'"
    outside = {"write": {**write, f".alf/{latin}": "x"}, "shell": shell}
    factory.script("developer", 1, outside, {"write": {}})
    factory.run()
    branch = drafted(factory)
    listed = subprocess.check_output(["git", "ls-tree", "-rz", "--name-only", branch], cwd=factory.repo)
    assert set(os.fsdecode(listed).split("\0")) == {*names, f"{latin}.md", ".gitignore", "README.md", ""}
    text = subprocess.check_output(["git", "show", f"{branch}:{latin}.md"], cwd=factory.repo)
    assert text == b"old\ncaf\xe9 TODO\n"
    factory.alf("show", 1)


def test_line_ends_that_git_converts_are_no_change(factory):
    factory.commit({".gitattributes": "*.bat text eol=crlf\n", "run.bat": "rem\r\n"})
    factory.git("config", "core.autocrlf", "true")
    factory.git("config", "core.safecrlf", "true")
    factory.configure(checks={"test": "test $(wc -c < run.bat) = 5"})
    factory.run()
    assert factory.git("diff", "--name-only", "main", drafted(factory)) == "t1.txt"


# Submodules and LFS


@pytest.fixture
def library(factory):
    factory.git("config", "--global", "protocol.file.allow", "always")
    inner = other_repository(factory, "inner", {"inner.txt": "inner\n"})
    library = other_repository(factory, "library", {"lib.txt": "one\n"})
    factory.git("submodule", "-q", "add", str(inner), cwd=library)
    commit_in(factory, library)
    factory.git("submodule", "-q", "add", str(library), "vendor/lib")
    factory.git("submodule", "-q", "update", "--init", "--recursive")
    factory.commit({})
    factory.configure(checks={"test": "grep one vendor/lib/lib.txt && cat vendor/lib/inner/inner.txt"})
    return factory.repo / "vendor/lib"


def test_a_seat_has_submodules_at_their_pinned_commits_and_cannot_edit_them(factory, library):
    (library / "lib.txt").write_text("the person's own\n")
    theirs = commit_in(factory, library)
    edit = {"write": {"t1.txt": "1\n", "vendor/lib/lib.txt": "edited\n"}}
    factory.script(
        "developer", 1, edit, {"shell": "git status -s > t1.txt; cat vendor/lib/lib.txt >> t1.txt"}
    )
    factory.run()
    assert "inside the submodule vendor/lib" in factory.calls("developer", 1)[1]["prompt"]
    assert factory.git("diff", "--name-only", "main", drafted(factory)) == "t1.txt"
    assert factory.git("show", f"{drafted(factory)}:t1.txt").endswith("t1.txt\none")
    assert factory.git("rev-parse", "HEAD", cwd=library) == theirs
    assert factory.git("status", "--porcelain", cwd=library) == ""


def test_submodules_reach_a_seat_from_a_linked_worktree_that_has_none(factory, library):
    linked = factory.stage.parent / "linked"
    factory.git("worktree", "add", "-qb", "feature", str(linked))
    factory.alf("run", factory.repo / TARGET, cwd=linked)
    drafted(factory)


def test_a_submodule_that_was_never_fetched_is_named(factory, library):
    clone_in_place(factory)
    said = parked(factory, "unrelated_failure")
    assert "vendor/lib is empty here" in said and "git submodule update --init" in said
    factory.git("submodule", "-q", "update", "--init", "--recursive")
    factory.alf("unpark", 1)
    factory.run()
    drafted(factory)


def test_a_submodule_that_the_base_drops_leaves_nothing_in_a_draft(factory, library):
    factory.run()
    factory.git("rm", "-q", "vendor/lib")
    factory.commit({".gitmodules": None})
    factory.configure(checks={"test": "test ! -e vendor"})
    factory.ticket(2)
    factory.run()
    assert factory.git("diff", "--name-only", "main", drafted(factory, 2)) == "t2.txt"


@pytest.mark.parametrize("scope", [[], ["--local"]])
@pytest.mark.real
def test_lfs_files_are_whole_in_a_seat_and_pointers_in_a_draft(factory, scope):
    system("git-lfs")
    factory.git("lfs", "install", *scope)
    factory.git("lfs", "track", "*.bin")
    factory.commit({"old.bin": "old data\n", "same.bin": "same data\n"})
    factory.configure(checks={"test": "touch same.bin && git diff --quiet && grep -c data *.bin"})
    hook(factory, "pre-commit", "touch same.bin; git diff --quiet; grep data new.bin")
    write = {"old.bin": "more data\n", "new.bin": "new data\n"}
    factory.script(
        "developer",
        1,
        {"write": write, "shell": "git diff --name-only > $TMPDIR/o 2>&1; cp $TMPDIR/o t1.txt"},
    )
    factory.run()
    branch = drafted(factory)
    assert factory.git("diff", "--name-only", "main", branch).split() == ["new.bin", "old.bin", "t1.txt"]
    assert factory.git("show", f"{branch}:t1.txt") == "old.bin"
    assert all("oid sha256:" in factory.git("show", f"{branch}:{name}") for name in write)
    assert factory.git("status", "--porcelain") == ""
    factory.git("merge", "-q", branch)
    assert {name: (factory.repo / name).read_text() for name in write} == write


# Commit hooks


def test_hooks_see_an_ordinary_commit_with_its_branch_and_settings(factory):
    factory.git("config", "team.prefix", "SEED")
    factory.write({".git/info/exclude": ".alf/config.yaml\n.scratch/\nnotes.txt\n"})
    hook(
        factory, "pre-commit", "git check-ignore notes.txt; git diff --cached --name-only main | grep t1.txt"
    )
    hook(factory, "prepare-commit-msg", 'sed -i "1s/^/$(git config team.prefix): /" "$1"')
    hook(factory, "commit-msg", 'echo "Branch: $(git symbolic-ref --short HEAD)" >> "$1"')
    hook(factory, "post-commit", f"touch {factory.stage}/calls/deployed")
    factory.run()
    branch = drafted(factory)
    message = factory.git("log", "-1", "--format=%B", branch)
    assert message.startswith("SEED: File 1\n") and message.endswith(f"Branch: {branch}")
    assert not (factory.stage / "calls/deployed").exists()


def test_a_hooks_rewrites_and_what_it_stages_are_kept_and_its_litter_is_not(factory):
    fixer = "grep -q tidy t1.txt || { echo tidy >> t1.txt; exit 1; }"  # as pre-commit's formatters do
    hook(factory, "pre-commit", f"echo x > lint.cache; {fixer}; echo made > made.txt; git add made.txt")
    factory.run()
    branch = drafted(factory)
    assert factory.git("diff", "--name-only", "main", branch).split() == ["made.txt", "t1.txt"]
    assert factory.git("show", f"{branch}:t1.txt") == "1\ntidy"
    assert len(factory.calls("developer", 1)) == 1


def test_a_hook_that_never_passes_gives_no_draft(factory):
    factory.commit({"tools/hooks/pre-commit": "#!/bin/sh\necho No walruses; exit 1\n"})
    (factory.repo / "tools/hooks/pre-commit").chmod(0o755)
    factory.git("config", "core.hooksPath", "tools/hooks")
    factory.script("developer", 1, {"write": {"t1.txt": "1\n", "tools/hooks/pre-commit": "#!/bin/sh\n"}})
    assert "No walruses" in parked(factory, "gate")
    assert factory.branches() == []
