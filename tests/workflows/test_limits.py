"""The limits on a change's bulk, as the configuration sets them."""

LOGIC = "".join(f"total = add(total, {number})\n" for number in range(40))


def test_a_long_change_and_a_pasted_one_go_back_to_the_developer(factory):
    factory.configure(limits={"diff_lines": 300})
    copies = {f"copy{number}.py": LOGIC for number in range(6)}
    factory.script(
        "developer",
        1,
        {"write": {"t1.txt": "x\n" * 301}},
        {"write": {"t1.txt": "1\n", **copies}},
        {"write": dict.fromkeys(copies)},
    )
    factory.ticket(1)
    assert factory.files(factory.run()["1"].card.branch) == {"README.md", "t1.txt"}
    _, long, pasted = (call["prompt"] for call in factory.calls("developer", 1))
    assert "301 lines (the limit is 300)" in long and "are copies of others" in pasted
