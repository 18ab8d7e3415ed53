SELECT = ("--select", "syntax-error,ruff")


def test_a_new_syntax_error_is_one_error_on_its_line(project):
    outcome = project.review({"a.py": "a = 1\n"}, {"a.py": "a = 1\nb = = 2\nc = 3\n"}, *SELECT)
    assert outcome.places == [("syntax-error", "a.py", 2)]
    assert (outcome.status, outcome.findings[0]["severity"]) == (1, "error")


def test_an_old_syntax_error_is_not_new(project):
    assert project.review({"a.py": "b = = 2\n"}, {"a.py": "a = 1\nb = = 2\n"}, *SELECT).places == []


def test_a_file_that_ruff_excludes_must_still_parse(project):
    outcome = project.audit({"ruff.toml": 'exclude = ["*"]', "dist/a.py": "b = = 2\n"}, *SELECT)
    assert outcome.places == [("syntax-error", "dist/a.py", 1)]


def test_bytes_that_do_not_decode_are_an_error(project):
    [finding] = project.audit({"a.py": b"a = 1\nb = '\xe9'\n"}, *SELECT).findings
    assert (finding["rule"], finding["line"]) == ("syntax-error", 2)
    assert "UTF-8" in finding["evidence"][0]["text"]


def test_valid_code_that_only_libcst_rejects_is_skipped(project):
    outcome = project.review({}, {"a.py": "if True:\n  b = 1\n  \\\n  c = 2\n"}, *SELECT)
    assert outcome.findings == []
    assert [item["path"] for item in outcome.report["skipped"]] == ["a.py"]
