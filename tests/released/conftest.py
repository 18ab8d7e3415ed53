from tests.github.conftest import github, pull, templates_compiled_once  # noqa: F401
