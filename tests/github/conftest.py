from contextlib import closing
from types import SimpleNamespace

import jinja2
import pytest

from reviewer.core.templating import template_environment
from reviewer.github import client
from reviewer.report import markdown_writer
from tests.github.pull import Pull
from tests.github.schemas import load_schemas
from tests.github.server import GitHub


@pytest.fixture
def github(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with closing(GitHub(tmp_path / "server")) as github:
        yield github


@pytest.fixture
def pull(github, tmp_path):
    return Pull(github, tmp_path)


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds for which the client would have slept."""
    seconds = []
    monkeypatch.setattr(client, "time", SimpleNamespace(sleep=seconds.append, time=lambda: 1000))
    return seconds


@pytest.fixture(autouse=True)
def templates_compiled_once(monkeypatch, tmp_path_factory):
    """Compiling them is most of what a small run costs, and these tests make hundreds of runs."""
    cache = jinja2.FileSystemBytecodeCache(tmp_path_factory.getbasetemp())
    monkeypatch.setattr(
        markdown_writer, "template_environment", lambda: template_environment().overlay(bytecode_cache=cache)
    )


@pytest.fixture(scope="session")
def schemas():
    return load_schemas()
