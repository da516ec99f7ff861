"""What the line's machines and their people say to each other on a forge."""

NOTE_LABEL = "alf:needs-you"
ON_RUNNER = "alf:on-runner"
ON_LAPTOP = "alf:on-laptop"
CLAIMS = {ON_RUNNER: "the runner", ON_LAPTOP: "somebody's own machine"}
OWN_LABELS = frozenset({NOTE_LABEL, *CLAIMS})  # these vouch for nobody, and trigger nothing
COMMAND = "/alf"  # begins a comment that is meant for the runner
# By forge. A repository that has one is worked by more than one machine.
WORKFLOW_FILES = {"github": ".github/workflows/alf-tui.yml", "gitea": ".gitea/workflows/alf-tui.yml"}


def is_command(comment: str) -> bool:
    return comment.lower().split(maxsplit=1)[:1] == [COMMAND]
