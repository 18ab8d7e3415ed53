import random
import textwrap

import pytest

from reviewer.repo.edits import apply_edits
from reviewer.semantics.divisions.promises import weak_guards
from reviewer.syntax.python.parsing import parse_python
from reviewer.syntax.source import Source
from tests.rules.marked import check, found

PROMISE = '"n must be divisible by k"'


def function(body):
    return "def split(data, n, k, rank):\n" + textwrap.indent(textwrap.dedent(body).strip("\n"), "    ") + "\n"


def findings(code):
    return found("divisibility", code)


def rejects(test):
    return f"if {test}:\n    raise ValueError({PROMISE})"


def test_a_weak_guard_gets_a_counterexample_and_a_fix_that_removes_the_finding():
    code = function("""
        chunks = 2 * k
        size = n // chunks
        if size == 0:
            raise ValueError(f"Length {n} must be " f"divisible by {chunks}")
        return data[rank * size : (rank + 1) * size]
    """)
    (finding,) = findings(code)
    assert (finding.severity, finding.suspected, finding.location.line) == ("error", False, 4)
    assert "`n=5, chunks=2` it passes, with 1 left over" in finding.message
    repaired = apply_edits(code.encode(), "example.py", finding.fix.edits).decode()
    assert repaired == code.replace("size == 0", "n % chunks != 0")
    assert findings(repaired) == []


@pytest.mark.parametrize(
    ("body", "fix"),
    [
        (f"steps = n // (k * rank)\nassert steps > 0, {PROMISE}", "n % (k * rank) == 0"),
        (f"assert n % k, {PROMISE}", "n % k == 0"),
        ('assert n // 128 >= 1, "n must be a multiple of 128"', "n % 128 == 0"),
        (rejects("n % k == 0"), "n % k != 0"),
        (rejects("n % k > 1"), "n % k != 0"),
        (rejects("n < k"), "n % k != 0"),
        (rejects("int(n / k) < 1"), "n % k != 0"),
        (rejects("k > 1 and n // k == 0"), None),
    ],
)
def test_weak_guards(body, fix):
    (finding,) = findings(function(body))
    assert finding.severity == "error"
    assert fix in finding.fix.edits[0].text if fix else finding.fix is None


@pytest.mark.parametrize(
    "body",
    [
        rejects("n % k"),
        rejects("enabled and n > 100 and n % k != 0"),
        rejects("n // k == 0 or n % k"),
        rejects("n // k == 0 or not is_aligned(n, k)"),
        rejects("n // k * k != n"),
        rejects("n / k != int(n / k)"),
        rejects("n // k != expected"),
        rejects("(n // k) % rank != 0"),
        rejects("size * k != n"),
        rejects("k is None"),
        rejects("k <= 0"),
        f"size, rest = divmod(n, k)\n{rejects('rest or size == 0')}",
        f"self.size = config.n // k\n{rejects('self.size * k != self.n')}",
        f"size = n // k\nif rank:\n    size = n % k\n{rejects('size')}",
        f"{rejects('n % k')}\n{rejects('n // k == 0')}",
        f"assert n % k == 0 or k % n == 0, {PROMISE}",
        'assert n % 4 == 1, "n must be a multiple of 4, plus 1"',
        'assert n % 2, "expected a size that is not divisible by 2"',
        'assert n >= k, "the length must be divisible into blocks"',
        'assert n % k, "n must not be divisible by k"',
        'assert n // k > 0, "n must be at least k"',
    ],
)
def test_sound_guards(body):
    assert findings(function(body)) == []


def test_every_counterexample_really_slips_past_its_guard():
    choose = random.Random(0).choice
    reported = 0
    for _ in range(150):
        left = choose(["n // k", "n % k", "n / k", "n // k * k", "n - n // k * k"])
        test = f"{left} {choose(['==', '!=', '<', '>', '>='])} {choose(['0', '1', 'n', 'k'])}"
        for weak in weak_guards(parse_python(Source(function(rejects(test)).encode()))):
            n, k = weak.length, weak.parts
            assert n % k
            assert not eval(test, {"n": n, "k": k})
            reported += 1
    assert reported > 20


@pytest.mark.parametrize(
    "body",
    [
        "size = n // k\nreturn [data[i * size : (i + 1) * size] for i in range(k)]",
        "return data[rank * (n // k) : (rank + 1) * (n // k)]",
        "size = n // k\nstart, end = rank * size, rank * size + size\nreturn torch.arange(start, end)",
        "size = n // k\nfor part in range(k):\n    lo = part * size\n    yield data[lo : min(lo + size, n)]",
        "size = n // k\nlo = 0\nfor _ in range(k):\n    yield data[lo : lo + size]\n    lo += size",
        "size = n // k\nlo, hi = 0 if rank == 0 else ends[rank * size - 1], ends[-1]\nreturn data[lo:hi]",
        "size = len(data) // k\nreturn data[rank * size : n * size]",
        "# Drop the last few.\nsize = n // k\nreturn data.narrow(1, rank * size, size)",
    ],
)
def test_splits_that_drop_the_rest_are_suspected(body):
    assert [(one.severity, one.suspected) for one in findings(function(body))] == [("warning", True)]


def test_a_quotient_is_followed_into_a_callee_and_through_zip():
    callee = textwrap.dedent("""
        def pick(starts, sizes, rank):
            for start, size in zip(starts, sizes):
                yield torch.arange(start + rank * size, start + (rank + 1) * size)
    """)
    caller = function("sizes = (data[1:] - data[:-1]) // k\nreturn pick(data, sizes=sizes, rank=rank)")
    (finding,) = findings(caller + callee)
    assert (finding.location.line, finding.evidence[0].line) == (2, 7)
    assert findings(caller + callee.replace("    for", "    starts = pad(starts)\n    for")) == []


SHARD = "\nreturn data[rank * size : (rank + 1) * size]"


@pytest.mark.parametrize(
    "body",
    [
        "size = (n + k - 1) // k" + SHARD,
        "size = -(-n // k)" + SHARD,
        "size = n // 2" + SHARD,
        "block = 8\nsize = n // block" + SHARD,
        "size = data.width // k" + SHARD,
        "size = data.get_rank() // k" + SHARD,
        "size = n // k\nextra = n % k" + SHARD,
        "size = n // k\nassert size * k == n" + SHARD,
        "data = F.pad(data, (0, missing))\nsize = n // k" + SHARD,
        "size = n // k\ndata = data.view(k, size)" + SHARD,
        "size = n // k\nend = n if rank == k - 1 else (rank + 1) * size\nreturn data[rank * size : end]",
        "return data[rank * n // k : (rank + 1) * n // k]",
        "batches = n // k\nreturn [data[i * k : (i + 1) * k] for i in range(batches)]",
        "size = n // k\nreturn data[:size], data[size:]",
        "logger.info('%d each', n // k)",
    ],
)
def test_harmless_divisions(body):
    assert findings(function(body)) == []


def test_only_the_guard_shows_by_default_and_it_blocks(project):
    files = {"guard.py": function(rejects("n // k == 0")), "shard.py": function("size = n // k" + SHARD)}
    outcome = project.audit(files, "--select", "divisibility")
    assert (outcome.status, outcome.places) == (1, [("divisibility", "guard.py", 2)])


def test_a_loop_with_an_empty_target_is_no_split():
    assert findings(function("for () in enumerate(zip(n // k, data)):\n    pass")) == []


AMONG_RANKS = """
    import torch.distributed as dist

    def mine(tokens):
        share = tokens.shape[1] // dist.get_world_size()  # <- {}
        begin = share * dist.get_rank()
        return tokens[:, begin : begin + share]
    """
CALLER = (
    "from shards import mine\ndef fill(x, k):\n    return x + [0] * (-len(x) % k)\ndef step(x):\n    return mine({})\n"
)


@pytest.mark.parametrize(("passed", "verdict"), [("x", "warning"), ("fill(x, 8)", "suspected")])
def test_a_length_cut_among_ranks_is_certain_unless_a_caller_pads(passed, verdict):
    check("divisibility", {"shards.py": AMONG_RANKS.format(verdict), "step.py": CALLER.format(passed)})


def test_a_guard_on_an_attribute_that_holds_the_quotient():
    method = f"def __init__(self, data):\n        self.size = len(data) // self.k\n        assert self.size, {PROMISE}"
    (finding,) = findings(f"class Parts:\n    {method}\n")
    assert "len(data) % self.k == 0" in finding.fix.edits[0].text


@pytest.mark.parametrize(("checked", "count"), [("n", 0), ("rank", 1)])
def test_a_helper_may_check_the_length(checked, count):
    helper = "def require(a, b):\n    assert a % b == 0\n"
    assert len(findings(helper + function(f"require({checked}, k)\nsize = n // k" + SHARD))) == count
