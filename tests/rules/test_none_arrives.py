from tests.rules.marked import check

RULE = "none-check"


def test_an_unguarded_use_beside_a_guarded_one():
    check(
        RULE,
        {
            "errors.py": "def give_up(text):\n    raise SystemExit(text)\n",
            "build.py": """
        import torch
        from errors import give_up

        def after_a_test(layout):
            mode = layout.mode if layout is not None else "plain"
            return mode, layout.size  # <- warning

        def after_a_lookup(config):
            sandbox = config.get("sandbox")
            url = sandbox["url"] if sandbox else None
            return url, sandbox["limit"]  # <- warning

        def after_a_branch(self):
            if self.cache is None:
                print("no cache")
            return self.cache.size  # <- warning

        def given_none(fused, size):
            if fused:
                limit = None
            else:
                limit = size
            return limit + 1  # <- warning

        def tested_too_late(mask=None):
            shape = mask.shape  # <- warning
            return shape if mask is None else mask

        def saved(stats, path):
            if path is None:
                torch.save(stats, path)  # <- error

        def only_empty(rows):
            first = rows[0] if rows else None
            return len(rows)

        def filled(self, layout, mask):
            if self.cache is None:
                self.load()
            layout = layout if layout is not None else default()
            if mask is None:
                give_up("no mask")
            return self.cache.size, layout.size, mask.shape

        def tied_to_another_test(layout, sharded, rows):
            mode = layout.mode if layout is not None else None
            for row in rows:
                layout.add(row)
            if sharded:
                layout.shard()
            if not mode:
                return None
            return layout.size

        def needless_test(layout):
            print(layout.name)
            if layout is not None:
                layout.start()
            layout.stop()

        def another_variable(info):
            return [info["won"] if info is not None else False for info in info["final"]]

        def caught(layout):
            mode = layout.mode if layout is not None else None
            try:
                return layout.size
            except Exception:
                return mode
        """,
        },
    )


LAYERS = """
    def scale(weights, factor=None, bias=None):
        if bias is not None:
            weights = weights + bias
        return weights * factor

    def maybe(weights, enabled=False, factor=None):
        if not enabled:
            return weights
        return weights * factor

    class Loss:
        def reduce(self, mask=None):
            return mask.sum()

        def total(self):
            return self.reduce()

    class Plain(Loss):
        def reduce(self, mask=None):
            return 0
    """


def test_a_call_that_leaves_a_needed_parameter_none():
    calls = """
        from layers import maybe, scale

        def run(weights, options):
            scale(weights)  # <- error
            scale(weights, None, 1)  # <- error
            scale(weights, 2, None)
            scale(weights, **options)
            maybe(weights)
        """
    first, _ = check(RULE, {"layers.py": LAYERS, "run.py": calls})
    assert first.message == "This call leaves out `factor`, so `scale` raises `TypeError`."


def test_a_guard_that_is_removed_breaks_an_unchanged_caller():
    before = {
        "layers.py": "def scale(weights, factor=None):\n    return weights * (factor or 1)\n",
        "run.py": "from layers import scale\n\nscale(3)  # <- error\n",
    }
    [finding] = check(RULE, {"layers.py": before["layers.py"].replace("(factor or 1)", "factor")}, before)
    assert finding.cause.path == "layers.py"


def test_the_test_of_a_conditional_runs_before_its_none():
    code = """
    def limit(steps):
        steps = None if steps <= 0 else steps
        return steps

    def doubled(steps):
        steps = None if steps <= 0 else steps
        return steps * 2  # <- warning
    """
    check(RULE, code)


def test_an_optional_field_given_to_a_model_that_refuses_none():
    code = """
    from pydantic import BaseModel, field_validator

    class Request(BaseModel):
        echo: bool | None = None
        seed: int | None = 0

        @field_validator("seed")
        def positive(cls, value):
            return abs(value)

    class Job(BaseModel):
        echo: bool = False
        seed: int = 0
        quiet: bool | None = None

    class Lenient(BaseModel):
        echo: bool

        @field_validator("echo", mode="before")
        def as_bool(cls, value):
            return bool(value)

    def submit(request: Request):
        return Job(
            seed=request.seed,
            echo=request.echo,  # <- warning
        )

    def allowed(request: Request):
        return Job(quiet=request.echo), Lenient(echo=request.echo)

    def checked(request: Request):
        if request.echo is None:
            raise ValueError
        return Job(echo=request.echo)
    """
    check(RULE, code)
