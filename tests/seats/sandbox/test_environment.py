import pytest
from hypothesis import given
from hypothesis import strategies as st

from seats.sandbox.credentials import redact
from seats.sandbox.environment import environment
from seats.sandbox.policy import Policy
from seats.sandbox.settings import clean_settings
from tests.seats.sandbox.place import DUMMY, plant

SECRET = (
    *(
        "GH_TOKEN",
        "GITHUB_TOKEN",
        "GH_ENTERPRISE_TOKEN",
        "GITEA_TOKEN",
        "CI_JOB_TOKEN",
        "NPM_TOKEN",
        "PGPASSWORD",
    ),
    *(
        "SSH_AUTH_SOCK",
        "GIT_ASKPASS",
        "GIT_SSH_COMMAND",
        "GIT_CONFIG_VALUE_0",
        "GIT_CONFIG_PARAMETERS",
        "GIT_DIR",
    ),
    *("AWS_ACCESS_KEY_ID", "GOOGLE_APPLICATION_CREDENTIALS", "AZURE_CLIENT_SECRET", "ANTHROPIC_API_KEY"),
    *("DOCKER_HOST", "DBUS_SESSION_BUS_ADDRESS", "TMUX", "DISPLAY", "npm_config__authToken", "VIRTUAL_ENV"),
)
ORDINARY = {
    "JAVA_HOME": "/opt/java",
    "GIT_AUTHOR_NAME": "Test",
    "TOKENIZERS_PARALLELISM": "false",
    "DATABASE_URL": "postgres://test:test@localhost/test",
    "HTTPS_PROXY": "http://me:word@proxy.example.test",
    "PIP_INDEX_URL": "https://mirror.example.test/simple",
}


def policy(root, **more):
    return Policy(f"{root}/seat", True, f"{root}/private", f"{root}/c/.git", f"{root}/c", **more)


def test_credentials_go_and_the_rest_stays(tmp_path, monkeypatch):
    by_value = {"UV_INDEX_URL": f"https://me:{DUMMY}@example.test", "MINE": f"ghp_{'a' * 36}{DUMMY}"}
    for name, value in (dict.fromkeys(SECRET, DUMMY) | by_value | ORDINARY).items():
        monkeypatch.setenv(name, value)
    env = environment(policy(tmp_path))
    assert [name for name, value in env.items() if DUMMY in value] == []
    assert ORDINARY.items() <= env.items()
    env = environment(policy(tmp_path, credentials=("NPM_TOKEN", "UV_INDEX_URL")))
    assert {name for name, value in env.items() if DUMMY in value} == {"NPM_TOKEN", "UV_INDEX_URL"}


def test_caches_are_the_seats_own_wherever_the_person_keeps_theirs(tmp_path, monkeypatch):
    names = (
        "TMPDIR",
        "XDG_CACHE_HOME",
        "UV_CACHE_DIR",
        "PIP_CACHE_DIR",
        "CARGO_HOME",
        "GOMODCACHE",
        "GOCACHE",
    )
    for name in (*names, "NPM_CONFIG_CACHE"):
        monkeypatch.setenv(name, "/shared")
    env = environment(policy(tmp_path))
    assert "/shared" not in env.values()
    assert all(env[name].startswith(f"{tmp_path}/private/") for name in (*names, "npm_config_cache"))


@pytest.mark.parametrize(
    "text",
    [
        '[remote "origin"]\n\turl = git@example.test:a/b.git\n\tpushurl = ssh://git@example.test/a\n',
        "[credential]\n\thelper =\n\thelper = !/usr/bin/gh auth git-credential\n\thelper = store\r\n",
        "//example.test/:_authToken=${NPM_TOKEN}\n@a:registry=https://example.test/@a\n",
        'registry = { token = "$npm_token", url = "https://example.test/" }\n',
    ],
)
def test_settings_without_a_token_are_left_alone(text):
    assert redact(text) == text


@given(
    st.sampled_from(
        [
            "url = https://{}@h/a",
            "url=http://u:{}@h",
            "[http] extraHeader = A: b \\\n {}",
            "_auth={}",
            "smtpPass = {}",
            "export GH_TOKEN='{}'",
            "npmAuthToken: {}",
            'registry = {{ url = "https://h/", token = "{}" }}',
            "'@a' = {{username='u',password='a, {}'}}",
            '"@": {{authToken: {}}}',
        ]
    ),
    st.sampled_from(["", "\t", "  "]),
    st.text("abcXYZ0189+=%_-", min_size=1).map("q7{}".format),
)
def test_a_token_goes_and_its_neighbours_stay(form, indent, token):
    cleaned = redact(f"before = 1\n{indent}{form.format(token)}\nafter = 2\n")
    assert "q7" not in cleaned
    assert cleaned.startswith("before = 1\n")
    assert cleaned.endswith("\nafter = 2\n")


@pytest.mark.parametrize("folder", [".config", "Library/Preferences"])
def test_on_macos_pnpms_token_is_taken_from_either_of_its_folders(tmp_path, home, monkeypatch, folder):
    monkeypatch.setattr("sys.platform", "darwin")
    settings = plant(home / folder / "pnpm/rc", f"_authToken={DUMMY}\n")
    assert str(settings.resolve()) in clean_settings(policy(tmp_path)).copies
