"""Sends one notice, given as a title and a text, to each address in $ALF_NOTIFY."""

import os
import sys


def main(title: str, text: str) -> bool:
    import apprise

    receivers = apprise.Apprise()
    understood = [receivers.add(address) for address in os.environ["ALF_NOTIFY"].split()]
    return bool(receivers.notify(text, title, body_format=apprise.NotifyFormat.TEXT)) and all(understood)


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
