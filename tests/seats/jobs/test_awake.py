from seats.jobs.awake import Awake
from tests.seats.jobs.running import until


def test_one_inhibitor_runs_from_hold_to_release(tmp_path, monkeypatch):
    log, inhibitor = tmp_path / "log", tmp_path / "systemd-inhibit"
    log.touch()
    inhibitor.write_text(f'#!/bin/sh\necho "$1" >> {log}; shift 3; "$@"; echo released >> {log}\n')
    inhibitor.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    awake = Awake()
    awake.hold()
    awake.hold()
    assert until(log.read_text) == "--what=idle\n"
    awake.release()
    awake.release()
    until(lambda: log.read_text() == "--what=idle\nreleased\n")
