from tests.rules.marked import check, found

RULE = "main-block-script"


def script(line, count):
    return "".join(f"    {line}\n" for _ in range(count))


def test_a_long_block():
    [finding] = check(RULE, "if '__main__' == __name__:  # <- note\n" + script("step()", 60))
    assert "60 lines" in finding.evidence[0].text


def test_short_blocks_options_and_files_of_functions():
    guard = 'if __name__ == "__main__":\n'
    files = {
        "short.py": guard + script("step()", 59),
        "options.py": guard + script("parser.add_argument('--x')", 70) + script("main()", 1),
        "library.py": "def work():\n" + script("step()", 80) + guard + script("step()", 60),
    }
    check(RULE, files)


def test_editing_the_block_does_not_make_it_new():
    code = 'if __name__ == "__main__":\n' + script("step()", 60)
    assert not found(RULE, code + script("more()", 1), before=code)
