"""GitHub and Gitea. The forge and the tracker are written once, over a thin `Host` for each."""
