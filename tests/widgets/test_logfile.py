from hypothesis import given
from hypothesis import strategies as st

from screens.log import raw_line, transcript_line
from widgets.log import Lines
from widgets.logfile import BLOCK, LogFile

contents = st.lists(st.sampled_from(["\n", "a", "漢🎉", "x" * 3000, "é" * BLOCK]), max_size=12).map("".join)


def places(log):
    found = [0]
    while found[-1] < log.end:
        found.append(log.after(found[-1]))
    return found


@given(contents)
def test_walking_either_way_meets_the_same_lines_and_all_the_text(tmp_path_factory, text):
    path = tmp_path_factory.mktemp("log") / "raw"
    path.write_text(text)
    log = LogFile(path)
    forward = places(log)
    assert [log.before(place) for place in forward[1:]] == forward[:-1]
    assert "".join(map(log.text, forward[:-1])) == text.replace("\n", "")


def test_a_log_may_be_missing_then_grow_then_shrink(tmp_path):
    log = LogFile(tmp_path / "raw")
    assert (log.end, log.look()) == (0, False)
    for text, last in ((b"one\ntw", "tw"), (b"one\ntwo \xff\n", "two \ufffd"), (b"x\n", "x")):
        log.path.write_bytes(text)
        assert log.look()
        assert log.text(log.before(log.end)) == last


def test_search_ignores_case_and_wraps_round(tmp_path):
    (tmp_path / "raw").write_text("ÉCHEC one\n" + "filler\n" * 100_000 + "échec two\nend\n")
    log = Lines(tmp_path / "raw", raw_line)
    log.words = "Échec"

    def find(place, back):
        return log.search(place, back=back, wanted=lambda: True)

    assert log.text(find(1, False)) == "échec two"
    assert find(log.before(log.end), False) == 0
    assert log.text(find(0, True)) == "échec two"


def test_search_finds_only_what_is_shown(tmp_path):
    (tmp_path / "transcript").write_text("tool\tRead a.py\ntool\tRead b.py\nmessage\tno tool is left\n")
    log = Lines(tmp_path / "transcript", transcript_line)
    log.words = "tool"
    assert log.text(log.search(0, back=False, wanted=lambda: True)) == "message\tno tool is left"
