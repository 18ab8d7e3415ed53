import pytest

from tests.rules.marked import check, fixed

RULE = "argument-order"

LIBRARY = """
    import dataclasses
    import torch

    def resize(image, height, width, smooth: bool = False, scale=1): ...

    def permute(tokens, alignment, on_cpu: bool = False): ...

    @dataclasses.dataclass
    class Box:
        left: int
        top: int

    class Attention(torch.nn.Module):
        def __init__(self, heads, width): ...
        def forward(self, hidden, bias=None, mask=None): ...

        @staticmethod
        def split(heads, width): ...

    class Exchange(torch.autograd.Function):
        @staticmethod
        def forward(ctx, tensor, group, send_sizes, recv_sizes): ...
    """


def test_every_way_to_reach_a_callee():
    check(
        RULE,
        {
            "library.py": LIBRARY,
            "use.py": """
        import library
        from library import Attention, Box, Exchange, permute, resize as scaled

        ALIGN_TO = 16

        def functions(image, config, top, left, tokens, group):
            scaled(image, config.width, config["height"])  # <- warning
            library.Box(top, left)  # <- warning
            permute(tokens, len(tokens), ALIGN_TO)  # <- warning
            Exchange.apply(group, tensor, 1, 2)  # <- warning

        class Return(Exchange):
            @staticmethod
            def backward(ctx, tensor):
                return Exchange.apply(tensor, ctx.group, ctx.recv_sizes, ctx.send_sizes)  # <- suspected

        class Block(Attention):
            def __init__(self, heads, width):
                super().__init__(width, heads)  # <- warning
                self.split(width, heads)  # <- warning
                self.inner = Attention(heads, width)

            def run(self, hidden, mask):
                return self.inner(hidden, mask)  # <- warning
        """,
        },
    )


def test_deliberate_calls():
    check(
        RULE,
        {
            "library.py": LIBRARY,
            "use.py": """
        from library import Attention, Box, resize

        def shapes(image, height, width, rest):
            resize(image, width, width)
            resize(image, width, 2 * width)
            resize(*rest, width, height)

        def both(top, left):
            return Box(top, left), Box(left, top)

        def distance(start, end):
            return distance(end, start) if start > end else end - start

        def point(x, y): ...
        point(y, x)

        class Either:
            def __init__(self, fused):
                if fused:
                    self.inner = Attention(1, 2)
                else:
                    self.inner = Other()

            def run(self, hidden, mask):
                return self.inner(hidden, mask)
        """,
        },
    )


def test_a_changed_signature_breaks_an_unchanged_caller():
    before = {
        "shapes.py": "def resize(\n    height,\n    width,\n): ...\n",
        "use.py": "from shapes import resize\n\nresize(height, width)  # <- warning\n",
    }
    [finding] = check(RULE, {"shapes.py": "def resize(\n    width,\n    height,\n): ...\n"}, before)
    assert finding.message.startswith("`height` is passed as `width`, not as `height`.")
    assert finding.cause.path == "shapes.py"


def test_the_fix_keeps_what_stands_between_the_arguments():
    code = "def crop(top, image, left): ...\ncrop(\n    box.left,  # one\n    load(),\n    top,\n)\n"
    assert fixed(RULE, code).endswith("crop(\n    top,  # one\n    load(),\n    box.left,\n)\n")


@pytest.mark.parametrize(
    ("imported", "callee"),
    [
        ("from lib.shapes import resize", "resize"),
        ("from lib import resize", "resize"),
        ("from lib import (\n    other,\n    shapes as geometry,\n)", "geometry.resize"),
        ("import os, lib.shapes", "lib.shapes.resize"),
    ],
)
def test_an_unchanged_caller_is_found_however_it_imports(imported, callee):
    before = {
        "lib/__init__.py": "from .shapes import resize\n",
        "lib/shapes.py": "def resize(height, width): ...\n",
        "use.py": f"{imported}\n\n{callee}(height, width)  # <- warning\n",
    }
    check(RULE, {"lib/shapes.py": "def resize(width, height): ...\n"}, before)


def test_an_edited_base_class_reaches_the_callers_of_its_unedited_subclass():
    code = "class Base:\n    def __init__(self, {}): ...\n\nclass Crop(Base): ...\n"
    before = {
        "shapes.py": code.format("height, width"),
        "use.py": "from shapes import Crop\n\nCrop(height, width)  # <- warning\n",
    }
    check(RULE, {"shapes.py": code.format("width, height")}, before)


def test_equal_files_each_get_their_own_finding():
    code = "def resize(height, width): ...\nresize(width, height)  # <- warning\n"
    findings = check(RULE, {"one.py": code, "two.py": code})
    assert sorted(one.fix.edits[0].path for one in findings) == ["one.py", "two.py"]


def test_a_generator_s_input_is_left_to_what_is_made_from_it():
    code = "def resize(height, width): ...\ndef crop(height, width):\n    resize(width, height)"
    check(RULE, {"pkg/spec.py": code, "pkg/made.py": f"# Generated from pkg/spec.py\n{code}  # <- warning"})


def test_a_callee_that_is_known_only_by_name_takes_only_an_exchange():
    check(
        RULE,
        """
        import threading, unheard_of

        class Scorer:
            def score_batch(self, prompts, answers, scale=1, limit=None): ...
            def score(self, prompts, answers): ...

        @unheard_of.wrap
        def blend(x, mask): ...

        def run(scorer, prompts, answers, limit, x, mask):
            scorer.score_batch(answers, prompts)  # <- warning
            scorer.score(answers, prompts)
            blend(mask, x)  # <- warning
            threading.Thread(target=Scorer().score, args=(answers, prompts))  # <- warning

        def tile(block_n, block_k): ...
        tile(block_k, block_n)  # <- suspected

        def short(scorer, prompts, answers, limit):
            scorer.score_batch(prompts, answers, limit)
            Scorer().score_batch(prompts, answers, limit)  # <- warning
        """,
    )


def test_both_ways_round_excuses_no_parameters_that_are_declared_apart():
    check(
        RULE,
        """
        def score(model: object, data: list): ...

        def run(model, data):
            before = score(model, data)
            return score(data, model) - before  # <- warning
        """,
    )


def test_an_older_name_for_the_parameter_is_no_other_place():
    check(
        RULE,
        """
        def template(processor=None, tokenizer=None):
            if tokenizer is not None:
                processor = tokenizer

        def build(tokenizer):
            return template(tokenizer)
        """,
    )


def test_the_way_back_of_an_all_to_all_is_only_suspected():
    check(
        RULE,
        """
        import torch
        import torch.distributed as dist

        class Exchange(torch.autograd.Function):
            @staticmethod
            def forward(ctx, tokens, received_sizes, sent_sizes):
                output = tokens.new_empty(sum(received_sizes))
                dist.all_to_all_single(output, tokens, received_sizes, sent_sizes)
                return output

        def combine(tokens, handle):
            return Exchange.apply(tokens, handle.sent_sizes, handle.received_sizes)  # <- suspected
        """,
    )


def test_a_name_that_is_short_for_the_parameter_which_it_fills():
    code = """
        def annotator(tasks, model_name="base", model=None): ...

        def main(tasks, args):
            return annotator(tasks, args.model)  # <- suspected
    """
    check(RULE, code)
