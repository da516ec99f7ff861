import base64
import random
import string

import pytest

from alf_tui.gates.secrets import redact, secrets
from tests.gates.test_diff import changes


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


BEGIN, END = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))
ROWS = base64.encodebytes(random.Random(1).randbytes(300)).decode()
KEY = f"{BEGIN}\n{ROWS}{END}"
SECRETS = [
    "AKIA" + noise(16, string.ascii_uppercase),
    "ghp_" + noise(36),
    "github_pat_" + noise(82),
    "sk-ant-" + "api03-" + noise(95),
    "sk-proj-" + noise(100),
    "xoxb-" + "90817263541-" + noise(30),
    "sk_live_" + noise(24),
    "AIza" + noise(35),
    "npm_" + noise(36),
    KEY,
    KEY.replace("\n", "\\n"),
    KEY.replace("\n", '\\n" +\n  "'),
]


@pytest.mark.parametrize("secret", SECRETS, ids=range(len(SECRETS)))
def test_a_secret_is_placed_and_never_repeated(secret):
    message = secrets(changes({"a.py": "x\n"}, {"a.py": f'x\ny\nkey = "{secret}"\n'}))
    assert "a.py:3" in message
    assert secret[-12:] not in message
    assert redact(f"key={secret}, then\\n{secret}") == "key=[redacted], then\\n[redacted]"


def test_a_key_that_was_cut_short_is_redacted():
    assert redact(f"{BEGIN}\n{ROWS[:153]}\nDone.") == "[redacted]\nDone."


@pytest.mark.parametrize(
    "text",
    [
        "AKIA" + "IOSFODNN7EXAMPLE",
        "ghp_" + "x" * 36,
        "sk-proj-" + "your-key-goes-here-" * 3,
        f"{BEGIN}\n...\n{END}",
        f'if text.startswith("{BEGIN}"):',
        "Zm9v" + SECRETS[0],
    ],
    ids=range(6),
)
def test_placeholders_pass(text):
    assert secrets(changes({}, {"a.md": text})) is None
    assert redact(text) == text


def test_a_secret_that_was_there_before_is_not_the_developers():
    before = {"a.py": f"key = '{SECRETS[1]}'\n"}
    assert secrets(changes(before, {"a.py": f"KEY = '{SECRETS[1]}'\n"})) is None
    assert secrets(changes(before, {})) is None
