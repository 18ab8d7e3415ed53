"""Small files with known findings, for tests of the engine rather than of a rule."""

ONLY_LOADS = ("--select", "torch-load")

CLEAN = "import torch\n\n\ndef restore(path):\n    return torch.load(path, weights_only=True)\n"
UNSAFE = "import torch\n\n\ndef restore(path):\n    return torch.load(path)\n"
UNSAFE_LINE = 5


def load_at(path, line=UNSAFE_LINE):
    return "torch-load", path, line
