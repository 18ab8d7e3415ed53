import tomllib

import pytest

from reviewer.github.commands import command_in
from reviewer.github.payloads import Comment
from tests.github.pull import LOAD, WITH_FLAG_RULE


@pytest.mark.parametrize(
    ("body", "verb"),
    [
        ("/reviewer review", "review"),
        (" /Reviewer  Full   Review.\r\nThanks", "full review"),
        ("/reviewer", "help"),
        ("/reviewer ignore: it is ours", "ignore"),
        ("/reviewer review the loop: is it right?", "question"),
        ("/reviewer ignored lines, why?", "question"),
        ("/reviewers review", None),
        ("> /reviewer pause", None),
        ("Try `/reviewer pause`", None),
    ],
)
def test_reading_a_command(body, verb):
    command = command_in(Comment(1, body))
    assert (command and command.verb) == verb


@pytest.mark.parametrize("login", ["stranger", "unknown"])
def test_only_people_with_write_access_are_obeyed(pull, github, login):
    pull.open({}, {"io.py": LOAD})
    assert pull.say("/reviewer pause", by=login).status == 0
    assert pull.writes == []
    pull.run()
    assert len(pull.threads) == 1


def test_other_comments_cost_no_request(pull, github):
    pull.open({}, {"io.py": LOAD})
    pull.say("Thanks!")
    pull.run(name="issue_comment", event={"issue": {"number": 3}, "comment": {"id": 1, "body": "/reviewer review"}})
    assert github.requests == []


def test_a_command_is_answered_once_even_if_its_own_run_was_cancelled(pull, github):
    pull.open({}, {"io.py": LOAD})
    github.add_comment("maintainer", "/reviewer pause")
    for _ in range(2):
        pull.run()
    assert (len(github.comments), pull.threads) == (2, [])
    assert pull.last_reply.startswith("Comments are paused")


def test_help_lists_the_commands_and_reviews_nothing(pull):
    pull.open({}, {"io.py": LOAD})
    pull.say("/reviewer help")
    assert "`/reviewer full review`" in pull.last_reply
    assert len(pull.writes) == 1


def test_ignore_needs_a_thread_and_a_reason(pull):
    pull.open({}, {"io.py": LOAD})
    pull.run()
    for body, thread in [("/reviewer ignore ours", None), ("/reviewer ignore", pull.threads[0])]:
        pull.say(body, thread=thread)
        assert "REASON" in pull.last_reply
    assert pull.states == [("io.py", 5, "open", None)]


def test_the_waiver_that_ignore_gives_clears_the_error(pull):
    pull.open({}, {"io.py": LOAD})
    pull.run()
    pull.say("/reviewer ignore our own\r\nfile", thread=pull.threads[0])
    waiver = pull.last_reply.splitlines()[-2]
    pull.push({"io.py": LOAD.replace("    return", f"    {waiver}\n    return")})
    assert pull.run().status == 0


def test_a_file_without_comments_gets_a_setting(pull):
    pull.open(WITH_FLAG_RULE, {"data[1].json": "{}\n", "a.txt": "flag one at=data[1].json:1\n"})
    pull.run()
    pull.say('/reviewer ignore it is "generated"', thread=pull.threads[0])
    setting = pull.last_reply.partition("```toml\n")[2].removesuffix("```\n")
    assert tomllib.loads(setting)["paths"][0]["rules"] == {"flag": "off"}
    pull.move_base({"reviewer.toml": WITH_FLAG_RULE["reviewer.toml"] + setting})
    assert pull.run().outputs["warnings"] == "0"


def test_a_question_without_the_model_is_told_so(pull):
    pull.open({}, {"io.py": LOAD})
    pull.say("/reviewer why?")
    assert "needs the model" in pull.last_reply
