"""Which import names a distribution provides. Distributions are spelled in lower case, with underscores."""

IMPORT_NAMES = {
    "absl_py": ("absl",),
    "ai2_olmo": ("olmo",),
    "ai2_olmo_core": ("olmo_core",),
    "attrs": ("attr",),
    "beaker_py": ("beaker",),
    "beautifulsoup4": ("bs4",),
    "biopython": ("Bio",),
    "dm_tree": ("tree",),
    "faiss_cpu": ("faiss",),
    "faiss_gpu": ("faiss",),
    "flash_linear_attention": ("fla",),
    "gitpython": ("git",),
    "grpcio": ("grpc",),
    "hydra_core": ("hydra",),
    "lightning_thunder": ("thunder",),
    "megatron_bridge": ("megatron",),
    "megatron_core": ("megatron",),
    "mosaicml": ("composer",),
    "mosaicml_streaming": ("streaming",),
    "nemo_toolkit": ("nemo",),
    "nvidia_ml_py": ("pynvml",),
    "nvidia_modelopt": ("modelopt",),
    "open_clip_torch": ("open_clip",),
    "openai_whisper": ("whisper",),
    "opencv_python": ("cv2",),
    "opencv_python_headless": ("cv2",),
    "pillow": ("PIL",),
    "protobuf": ("google",),
    "pyserial": ("serial",),
    "python_dateutil": ("dateutil",),
    "python_dotenv": ("dotenv",),
    "pytorch": ("torch",),
    "pytorch_cpu": ("torch",),
    "pytorch_gpu": ("torch",),
    "pyyaml": ("yaml",),
    "pyzmq": ("zmq",),
    "scikit_image": ("skimage",),
    "scikit_learn": ("sklearn",),
}
"""The distributions that are imported under another name than their own."""

OFTEN_INSTALLED = frozenset(
    {
        *("accelerate", "apex", "bitsandbytes", "comet_ml", "datasets", "deepspeed", "diffusers", "evaluate"),
        *("flash_attn", "flax", "google", "gym", "gymnasium", "huggingface_hub", "hydra", "jax", "keras", "lightning"),
        *("matplotlib", "megatron", "mlflow", "numpy", "nvidia", "omegaconf", "onnx", "openai", "packaging", "pandas"),
        *("peft", "pydantic", "pytest", "ray", "requests", "rich", "safetensors", "scipy", "sentencepiece", "sglang"),
        *("sklearn", "tensorboard", "tensorflow", "tensorrt", "tiktoken", "timm", "tokenizers", "torch", "torchaudio"),
        *("torchvision", "tqdm", "transformer_engine", "transformers", "triton", "trl", "vllm", "wandb", "yaml"),
    }
)
"""Import names that a base image, or another requirement, brings along without any manifest naming them."""

ALWAYS_THERE = frozenset(
    {
        # Other releases of Python have these.
        *("annotationlib", "asynchat", "asyncore", "cgi", "compression", "distutils", "imghdr", "imp", "telnetlib"),
        # Installers and test runners.
        *("packaging", "pip", "pkg_resources", "pytest", "setuptools", "typing_extensions", "wheel"),
        # Built for the machine, so projects leave them to the image.
        *("apex", "cuda", "flash_attn", "google", "nvidia", "torch", "torch_npu", "torch_xla", "transformer_engine"),
        *("transformer_engine_extensions", "transformer_engine_torch", "triton"),
    }
)
"""Import names that a project need not ask for."""

BRINGS = {
    "accelerate": "huggingface_hub numpy psutil pyyaml safetensors torch",
    "aiohttp": "attrs multidict yarl",
    "anthropic": "httpx pydantic",
    "boto3": "botocore python_dateutil s3transfer urllib3",
    "datasets": "aiohttp dill filelock fsspec huggingface_hub multiprocess numpy pandas pyarrow requests tqdm xxhash",
    "deepspeed": "einops hjson msgpack ninja numpy psutil py_cpuinfo pydantic torch tqdm",
    "diffusers": "huggingface_hub numpy pillow regex requests safetensors",
    "fastapi": "anyio pydantic starlette",
    "flask": "click jinja2 werkzeug",
    "gymnasium": "cloudpickle numpy",
    "httpx": "anyio certifi httpcore",
    "huggingface_hub": "filelock fsspec httpx pyyaml requests tqdm",
    "hydra_core": "omegaconf",
    "jax": "jaxlib ml_dtypes numpy scipy",
    "jinja2": "markupsafe",
    "jsonargparse": "docstring_parser pyyaml",
    "lightning": "fsspec lightning_utilities pyyaml torch torchmetrics tqdm",
    "matplotlib": "cycler mpl_toolkits numpy pillow pylab pyparsing python_dateutil",
    "omegaconf": "antlr4 pyyaml",
    "openai": "httpx pydantic tqdm",
    "pandas": "numpy python_dateutil pytz",
    "peft": "accelerate transformers",
    "pydantic": "annotated_types pydantic_core",
    "python_dateutil": "six",
    "pytorch": "torch",
    "pytorch_lightning": "fsspec lightning_fabric lightning_utilities pyyaml torch torchmetrics tqdm",
    "ray": "aiohttp click filelock jsonschema msgpack protobuf pyyaml requests",
    "requests": "certifi idna urllib3",
    "rich": "markdown_it pygments",
    "scikit_learn": "joblib numpy scipy threadpoolctl",
    "scipy": "numpy",
    "seaborn": "matplotlib pandas",
    "sglang": "aiohttp einops fastapi openai orjson pillow psutil pyzmq setproctitle transformers uvicorn uvloop",
    "sphinx": "babel docutils jinja2 pygments requests",
    "sympy": "mpmath",
    "tensorboard": "absl_py grpcio markdown numpy protobuf werkzeug",
    "tensordict": "cloudpickle numpy torch",
    "tensorflow": "h5py keras tensorboard",
    "timm": "huggingface_hub safetensors torchvision",
    "torch": "filelock fsspec functorch jinja2 networkx numpy sympy torchgen",
    "torchmetrics": "lightning_utilities torch",
    "torchvision": "pillow torch",
    "transformers": "huggingface_hub numpy regex safetensors tokenizers",
    "trl": "accelerate datasets transformers",
    "typer": "click rich",
    "vllm": "aiohttp cachetools cloudpickle einops fastapi msgspec openai prometheus_client psutil pyzmq ray scipy "
    "sentencepiece tiktoken torchaudio torchvision transformers uvicorn uvloop",
    "wandb": "click gitpython platformdirs protobuf psutil pydantic pyyaml requests sentry_sdk",
}
"""What installing a distribution makes importable, as far as projects rely on it."""

TWINS = {"pytorch_lightning": "lightning.pytorch", "lightning_fabric": "lightning.fabric"}
"""Packages that are published twice. An object of the one is no instance of the other's classes."""
