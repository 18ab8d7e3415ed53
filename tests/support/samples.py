"""Small files with known findings, for tests of the engine rather than of a rule."""

ONLY_LOADS = ("--select", "torch-load")

CLEAN = "import torch\n\n\ndef restore(path):\n    return torch.load(path, weights_only=True)\n"
UNSAFE = "import torch\n\n\ndef restore(path):\n    return torch.load(path)\n"
UNSAFE_LINE = 5
MODERN = '''\
type Pair[T] = tuple[T, T]
@decorated(
    1,
)
async def f[T = int](a, /, b: int = (2), *c, d, **e) -> "T":
    """Two
    lines."""
    match a:
        case [x, *rest] if (y := x): pass
        case {"k": v, **others}: return t"{v!r:>{b}}", f"{v["k"]}"
    try: ...
    except* (A, B) as error: raise
    total = 1 + \\
        2; del total
    with (open(a) as g, h):  # comment
        return [i async for i in (lambda: g)() if i]
'''


def load_at(path, line=UNSAFE_LINE):
    return "torch-load", path, line
