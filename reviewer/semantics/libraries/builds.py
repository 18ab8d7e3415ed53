"""What the tools that build a Python package read, and what they write into it."""

WRITTEN_MODULES = (
    *("version", "_version", "__version__"),  # setuptools-scm, hatch-vcs, versioneer
    *("*_pb2", "*_pb2_grpc"),  # protoc
    *("_[A-Z]*", "*_cuda", "*_cpp", "*_ext", "_*ext*", "_*lib*", "_*native*", "_*core*"),  # compiled extensions
)
"""Patterns for the names of modules that exist only after a build."""

NATIVE_BUILD_FILES = ("CMakeLists.txt", "Cargo.toml", "meson.build")

ROOT_KEYS = (
    "tool.setuptools.packages.find.where",
    "tool.poetry.packages.from",
    "tool.hatch.build.sources",
    "tool.hatch.build.targets.wheel.sources",
    "tool.pdm.build.package-dir",
    "tool.maturin.python-source",
    "tool.uv.build-backend.module-root",
)
"""The keys of `pyproject.toml` that name a folder whose packages are installed."""

PACKAGE_NAME_KEYS = (
    "tool.setuptools.packages",
    "tool.setuptools.packages.find.include",
    "tool.setuptools.py-modules",
    "tool.poetry.packages.include",
    "tool.flit.module.name",
    "tool.uv.build-backend.module-name",
)
"""Those that name a package as it is imported."""

PACKAGE_PATH_KEYS = (
    "tool.hatch.build.packages",
    "tool.hatch.build.targets.wheel.packages",
    "tool.scikit-build.wheel.packages",
)
"""Those that name a package by its path."""
