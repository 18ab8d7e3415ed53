import os
from contextlib import closing

import pytest

from reviewer.facts.analyser import Analyser
from reviewer.facts.cache import Cache
from tests.support.project import Project

_OF_TOOLS = ("GIT_", "GITHUB_", "GH_", "RUNNER_", "PRE_COMMIT", "REVIEWER_", "FORCE_COLOR")
_OF_THE_MODEL = ("ANTHROPIC_", "AWS_", "GOOGLE_", "CLOUDSDK_", "CLOUD_ML_", "AZURE_")


@pytest.fixture(autouse=True)
def isolated_environment(monkeypatch, tmp_path_factory):
    """No test sees the developer's git settings, cache or keys, or the variables of the CI that runs it."""
    for name in list(os.environ):
        if name.startswith((*_OF_TOOLS, *_OF_THE_MODEL)):
            monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")
    monkeypatch.setenv("REVIEWER_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    # A crash in a rule should fail a test, not become a skipped entry.
    monkeypatch.setenv("REVIEWER_DEBUG", "1")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture
def analyser():
    with closing(Analyser(Cache(None))) as analyser:
        yield analyser
