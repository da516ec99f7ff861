"""Running a job: agent adapters, git and worktrees, the supervisor, sandbox and guard."""
