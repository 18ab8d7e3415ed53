"""What pytest, its plugins and `unittest.mock` give a test."""

FIXTURES = frozenset(
    {
        *("cache", "capfd", "capfdbinary", "caplog", "capsys", "capsysbinary", "capteesys", "doctest_namespace"),
        *("monkeypatch", "pytestconfig", "pytester", "record_property", "record_testsuite_property", "recwarn"),
        *("record_xml_attribute", "request", "subtests", "testdir", "tmp_path", "tmp_path_factory", "tmpdir"),
        "tmpdir_factory",
    }
)

PLUGIN_FIXTURES = {
    "anyio": ("anyio_backend", "anyio_backend_name", "anyio_backend_options", "free_tcp_port"),
    "faker": ("faker",),
    "hydra_core": ("hydra_restore_singletons", "hydra_sweep_runner", "hydra_task_runner"),
    "pyfakefs": ("fs", "fs_class", "fs_module", "fs_session"),
    "pytest_asyncio": ("event_loop", "event_loop_policy", "unused_tcp_port", "unused_tcp_port_factory"),
    "pytest_benchmark": ("benchmark",),
    "pytest_cov": ("cov", "no_cover"),
    "pytest_datadir": ("datadir", "shared_datadir", "original_datadir", "lazy_datadir"),
    "pytest_httpx": ("httpx_mock",),
    "pytest_mock": ("mocker", "class_mocker", "module_mocker", "package_mocker", "session_mocker"),
    "pytest_regressions": tuple(
        f"{kind}_regression" for kind in ("data", "dataframe", "file", "image", "ndarrays", "num")
    ),
    "pytest_xdist": ("worker_id", "testrun_uid"),
    "requests_mock": ("requests_mock",),
    "respx": ("respx_mock",),
    "syrupy": ("snapshot",),
    "time_machine": ("time_machine",),
    **{
        f"pytest_{name}": ()
        for name in (
            *("dependency", "env", "forked", "instafail", "integration", "order", "random_order", "randomly"),
            *("repeat", "rerunfailures", "retry", "runner", "shard", "split", "subtests", "sugar", "testmon"),
            *("timeout", "timestamper"),
        )
    },
}
"""By distribution. One that is named `pytest_*` and is not here may give any fixture."""

MOCK_MODULES = ("unittest.mock", "mock")
PASS_A_MOCK = {"patch": 1, "patch.object": 2}
"""As decorators these pass a mock, unless they are given a replacement at this position or as `new`."""

MOCK_ASSERTIONS = frozenset(
    f"assert_{name}"
    for name in (
        *("any_call", "called", "called_once", "called_once_with", "called_with", "has_calls", "not_called"),
        *("any_await", "awaited", "awaited_once", "awaited_once_with", "awaited_with", "has_awaits", "not_awaited"),
    )
)

ASSERTING = ("torch.testing.assert_", "numpy.testing.assert_", "pandas.testing.assert_")
"""How the routes of functions start that raise AssertionError."""

ONLY_REPORT = ("print", "logging.", "traceback.print_", "warnings.warn", "loguru.logger.", "str", "repr", "type")
"""How the routes of functions start that tell of a failure without failing."""
