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
