"""Sends one notice to each address in $ALF_NOTIFY, and marks a failure with a file."""

import os
import sys
from pathlib import Path

lazy import apprise


def main(title: str, text: str, failed: str) -> None:
    receivers = apprise.Apprise()
    understood = [receivers.add(address) for address in os.environ["ALF_NOTIFY"].split()]
    if receivers.notify(text, title, body_format=apprise.NotifyFormat.TEXT) and all(understood):
        Path(failed).unlink(missing_ok=True)
    else:
        Path(failed).touch()


if __name__ == "__main__":
    main(*sys.argv[1:])
