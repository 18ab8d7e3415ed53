from tests.rules.marked import check

RULE = "dead-test"
FIXTURE = "import pytest\n\n@pytest.fixture\ndef {}(): ...\n"


def test_checks_that_cannot_fail():
    code = """
    import contextlib, logging, pytest, torch

    LOG = logging.getLogger(__name__)

    def test_mocks(mocker):
        assert mocker.save.called_once_with("a")  # <- warning
        assert mocker.save.not_called  # <- warning
        mocker.save.assert_called_once  # <- warning
        assert mocker.save.called
        mocker.save.assert_called_once()

    def test_swallowed():
        try:
            assert run() == 1  # <- warning
        except Exception as error:
            LOG.warning(str(error))
        try:
            torch.testing.assert_close(run(), 1)  # <- warning
        except:
            pass
        with contextlib.suppress(AssertionError):
            assert run()  # <- warning

    def test_handled():
        failures = []
        try:
            assert run()
        except AssertionError as error:
            failures.append(error)
        try:
            assert run()
        except Exception:
            print("failed")
            raise
        try:
            assert run()
        except AssertionError:
            raise
        except Exception:
            pass
        try:
            assert run()
        except ValueError:
            pass
        for attempt in range(3):
            try:
                assert run()
            except AssertionError:
                continue
            break
    """
    spy = "class Spy:\n    called_once = False\n\ndef test_spy():\n    assert Spy().called_once\n"
    check(RULE, {"tests/test_run.py": code, "tests/test_spy.py": spy}, before={})


def test_a_test_that_takes_the_name_of_another():
    code = """
    import pytest

    def test_save(): assert run("ddp")
    def test_save(): assert run("fsdp")  # <- warning

    def test_copied(): assert run()
    def test_copied(): assert run()

    def test_kept(): assert run(1)
    test_first = test_kept
    def test_kept(): assert run(2)

    if FAST:
        def test_either(): assert run(1)
    else:
        def test_either(): assert run(2)

    class TestLoad:
        def test_save(self): assert run()
        @pytest.mark.parametrize("size", [1])
        def test_size(self, size): assert run(size)
        @pytest.mark.parametrize("size", [2])
        def test_size(self, size): assert run(size)  # <- warning

        @property
        def test_data(self): return self.rows
        @test_data.setter
        def test_data(self, rows): self.rows = rows

    class TestResume:
        def test_step(self): assert run()
    class TestResume:  # <- warning
        def test_epoch(self): assert run()
    """
    findings = check(RULE, {"tests/test_run.py": code}, before={})
    assert {one.evidence[0].line for one in findings} == {3, 21, 30}


def test_what_fills_a_parameter():
    code = """
    import pytest
    from unittest import mock
    from hypothesis import given
    from tests.shared import imported

    pytestmark = pytest.mark.parametrize("everywhere", [1])

    @pytest.fixture(name="renamed")
    def make(): ...

    @pytest.mark.parametrize("a, b", [])
    @pytest.mark.parametrize(["c"], [])
    @mock.patch("os.getcwd")
    @mock.patch("os.sep", "/")
    def test_filled(getcwd, a, b, c, everywhere, renamed, imported, above, of_a_plugin, tmp_path, mocker, n=1): ...

    @mock.patch.object(pytest, "skip", new=None)
    def test_replaced(skip): ...  # <- warning

    def test_sibling(beside): ...  # <- warning

    def test_undecorated(plain): ...  # <- warning

    def plain(): ...

    @given()
    def test_generated(number): ...

    def test_called(rank): ...

    @pytest.mark.parametrize("size", [1])
    class TestSizes:
        def test_filled(self, size): ...
        def test_unfilled(self, size, width): ...  # <- warning

    class TestDerived(Base):
        def test_inherited(self, anything): ...

    if __name__ == "__main__":
        test_called(0)
    """
    hook = "def pytest_generate_tests(metafunc):\n    metafunc.parametrize(metafunc.names[0], [])\n"
    files = {
        "tests/unit/test_run.py": code,
        "tests/conftest.py": FIXTURE.format("above"),
        "tests/plugin.py": FIXTURE.format("of_a_plugin"),
        "tests/other/conftest.py": FIXTURE.format("beside") + hook,
        "tests/other/test_hooked.py": "def test_hooked(anything): ...",
    }
    check(RULE, files, before={})


def test_an_unknown_plugin_leaves_a_doubt():
    files = {"test_a.py": "import pytest\ndef test_a(server): ...  # <- suspected", "requirements.txt": "pytest-serve"}
    check(RULE, files, before={})


def test_a_removed_fixture_breaks_tests_outside_the_diff_and_old_faults_stay_quiet():
    before = {
        "tests/conftest.py": FIXTURE.format("model"),
        "tests/test_a.py": "def test_a(model): ...  # <- warning\ndef test_old(never_there): ...",
    }
    [finding] = check(RULE, {"tests/conftest.py": FIXTURE.format("network")}, before)
    assert finding.cause.path == "tests/conftest.py"


def test_a_function_among_fixtures_that_nothing_runs():
    fixtures = "".join(FIXTURE.format(f"fixture{number}") for number in range(5))
    others = "def download(): ...  # <- warning\ndef pytest_configure(config): ...\ndef helper(): ...\n"
    check(RULE, {"conftest.py": fixtures + others, "test_a.py": "from conftest import helper"}, before={})


def test_a_replaced_test_is_one_comment_where_ruff_sees_it_too(project):
    test = "def test_load():\n    assert load({})\n"
    before = {"ruff.toml": 'lint.select = ["F811"]', "test_a.py": f"from a import load\n{test.format(1)}"}
    outcome = project.review(before, {"test_a.py": before["test_a.py"] + test.format(2)}, "--select", f"{RULE},ruff")
    assert outcome.places == [(RULE, "test_a.py", 4)]
