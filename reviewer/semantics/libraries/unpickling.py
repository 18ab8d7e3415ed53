"""The calls that can run code from what they read, and those that fetch something from outside."""

_PICKLERS = ("pickle", "_pickle", "dill", "cloudpickle", "ray.cloudpickle")

UNPICKLE_A_FILE = frozenset({*(f"{module}.load" for module in _PICKLERS), "joblib.load", "pandas.read_pickle"})
UNPICKLE_BYTES = frozenset(f"{module}.loads" for module in _PICKLERS)
UNPICKLE_IF_ALLOWED = frozenset({"numpy.load"})
"""With `allow_pickle=True`."""

UNSAFE_YAML = frozenset({"yaml.unsafe_load", "yaml.unsafe_load_all"})
TAKE_A_YAML_LOADER = frozenset({"yaml.load", "yaml.load_all"})
UNSAFE_YAML_LOADERS = frozenset(
    f"yaml.{module}{name}"
    for module in ("", "loader.", "cyaml.")
    for name in ("Loader", "CLoader", "UnsafeLoader", "CUnsafeLoader")
)

WRITERS = frozenset(
    {
        *(f"{module}.{name}" for module in (*_PICKLERS, "joblib", "yaml") for name in ("dump", "dumps")),
        *("numpy.save", "numpy.savez", "numpy.savez_compressed"),
    }
)

DOWNLOADS = frozenset(
    {
        *(f"huggingface_hub{module}.hf_hub_download" for module in ("", ".file_download", ".HfApi()")),
        *(f"{module}.snapshot_download" for module in ("huggingface_hub", "huggingface_hub.HfApi()", "modelscope")),
        *(f"transformers.utils{module}.cached_file" for module in ("", ".hub")),
        *(f"{client}.get" for client in ("requests", "requests.Session()", "httpx", "httpx.Client()")),
        *("urllib.request.urlopen", "urllib.request.urlretrieve", "wget.download", "gdown.download"),
        *("pooch.retrieve", "kagglehub.dataset_download", "kagglehub.model_download"),
    }
)
"""Each gives what it fetched, or its path."""

DOWNLOADS_TO = {
    "urllib.request.urlretrieve": (1, "filename"),
    "torch.hub.download_url_to_file": (1, "dst"),
    "gdown.download": (1, "output"),
    "wget.download": (1, "out"),
    "huggingface_hub.snapshot_download": (None, "local_dir"),
    "huggingface_hub.hf_hub_download": (None, "local_dir"),
}
"""The position and keyword of the path that each fills."""

CHECKSUMS = ("hash_prefix", "known_hash")
"""A download that is given one of these is the file that its author saw."""

REQUESTS = ("fastapi.Request()", "fastapi.UploadFile()", "starlette.requests.Request()", "flask.request")
"""What a server is sent."""

COMMAND_LINES = ("sys.argv", "argparse.ArgumentParser().parse_args()", "argparse.Namespace()")
