"""The one policy behind the shims and the hook. It is a courtesy that explains; the sandbox is what holds."""

import os
import re
import shlex
from collections.abc import Sequence

from seats.guard import forge, git, reasons
from seats.guard.shell import UNKNOWN, Command, commands

_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "fish")
_KEYWORDS = ("if", "then", "elif", "else", "while", "until", "do", "{", "!", "coproc")
# Each runs some later word of its own command line.
_RUNNERS = (
    *(
        "env",
        "command",
        "builtin",
        "exec",
        "sudo",
        "doas",
        "nice",
        "ionice",
        "nohup",
        "setsid",
        "stdbuf",
        "time",
    ),
    *("timeout", "xargs", "parallel", "watch", "flock", "script", "busybox", "find", "unshare", "strace"),
    *("uv", "poetry", "npx", "pnpm", "yarn", "bundle", "direnv", "mise", "caffeinate"),
)
_TEXT_FLAGS = ("-c", "-S", "--command", "--split-string")
_JUDGED = ("git", "curl", "wget", "eval", *forge.CLIENTS, *_SHELLS)
_DEPTH = 20


class Judge:
    def __init__(self, real_git: str, cwd: str | None, shim_follows: bool) -> None:
        self._git, self._cwd, self._shim_follows = real_git, cwd, shim_follows
        self._depth = 0

    def tool(self, name: str, given: dict[str, object]) -> str | None:
        """Why a CLI's tool call is refused, if it is."""
        if name in ("apply_patch", "StructuredOutput"):  # a patch comes as `command`
            return None
        match given.get("command", given.get("cmd")):
            case str(text):
                return self.script(text)
            case list(words):
                return self.command([str(word) for word in words])
        return forge.tool_refusal(name, given)

    def script(self, text: str) -> str | None:
        if self._depth > _DEPTH:
            return reasons.UNKNOWN
        self._depth += 1
        try:
            found = commands(text, os.environ)
            return next(filter(None, (self.command(each.words, _fed(each)) for each in found)), None)
        finally:
            self._depth -= 1

    def command(self, words: Sequence[str], stdin: str = "") -> str | None:
        at = 0
        while at < len(words) and (words[at] in _KEYWORDS or re.match(r"\w+=", words[at])):
            at += 1
        if at == len(words):
            return None
        program, args = os.path.basename(words[at]), list(words[at + 1 :])
        if program.startswith("git-"):
            program, args = "git", [program.removeprefix("git-"), *args]
        if program == "git":
            return self._git_call(args, shimmed=words[at] == "git")
        if program in forge.CLIENTS:
            return forge.client_refusal(program, args)
        if program in ("curl", "wget"):
            return forge.http_refusal(args)
        if program in ("cd", "pushd"):
            self._move(args[-1] if args else "~")
        elif program == "eval":
            return self.script(" ".join(args))
        elif program in _SHELLS:
            return self._shell(args, stdin)
        elif program in _RUNNERS:
            return self._runner(program, args, stdin)
        return None

    def _git_call(self, args: Sequence[str], shimmed: bool) -> str | None:
        call = git.Call(args, self._cwd, self._git)
        if alias := call.alias():
            text = alias[1:] if alias.startswith("!") else f"git {shlex.join(call.options)} {alias}"
            return self.script(f"{text} {shlex.join(call.rest)}")
        if call.name == "submodule" and "foreach" in call.rest:
            words = call.rest[call.rest.index("foreach") + 1 :]
            return self.script(" ".join(word for word in words if not word.startswith("--")))
        return git.refusal(call, self._shim_follows and shimmed)

    def _shell(self, args: Sequence[str], stdin: str) -> str | None:
        for at, word in enumerate(args):
            if re.fullmatch(r"-[a-zA-Z]*c[a-zA-Z]*", word):
                return self.script(next((text for text in args[at + 1 :] if not text.startswith("-")), ""))
        return self.script(stdin)

    def _runner(self, program: str, args: Sequence[str], stdin: str) -> str | None:
        for at, word in enumerate(args):
            before = args[at - 1] if at else ""
            name = os.path.basename(word)
            if program == "find" and not before.startswith(("-exec", "-ok")):
                continue
            if before in _TEXT_FLAGS and " " in word:
                return self.script(word)
            if name in _JUDGED or name.startswith("git-"):
                if program == "command" and before in ("-v", "-V"):
                    return None
                return self.command([*args[at:], *(stdin.split() if program == "xargs" else ())], stdin)
            if name in ("grep", "rg", "echo", "printf", "pytest", "add", "install"):  # the rest is only data
                return None
        return None

    def _move(self, to: str) -> None:
        path = os.path.join(self._cwd or UNKNOWN, to if UNKNOWN in to else os.path.expanduser(to))
        self._cwd = None if UNKNOWN in path or to == "-" else path


def _fed(command: Command) -> str:
    """The text on a command's standard input, as far as it is written out."""
    source = command.piped_from
    if source and source.words[0] in ("echo", "printf"):
        return " ".join(source.words[1:]).replace("\\n", "\n")
    return command.stdin or (source.stdin if source else "")
