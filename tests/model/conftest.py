from functools import cache

import pytest

from reviewer.model import client, providers
from reviewer.model.sandbox import Sandbox
from tests.model.messages_server import KEY, MessagesServer


@pytest.fixture(autouse=True)
def server(isolated_environment, monkeypatch):
    """The only endpoint that these tests can reach, even by the default."""
    with MessagesServer() as server:
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setattr(providers, "ANTHROPIC", server.url)
        monkeypatch.setattr(client, "FIRST_PAUSE_SECONDS", 0.0)
        yield server
    assert not server.rejected


@cache
def _sandbox_problem():
    return Sandbox(None).problem


@pytest.fixture
def sandbox():
    if problem := _sandbox_problem():
        pytest.skip(problem)
    return Sandbox(None)


@pytest.fixture
def no_sandbox(monkeypatch, tmp_path):
    """A host on which bubblewrap is installed but may not make namespaces."""
    program = tmp_path / "bin" / "bwrap"
    program.parent.mkdir()
    program.write_text("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2\nexit 1\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent), prepend=":")
