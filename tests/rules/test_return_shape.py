from tests.rules.marked import check

RULE = "return-shape"


def test_uses_that_must_raise():
    check(
        RULE,
        """
        import contextlib
        import dataclasses
        from typing import NamedTuple

        import ray
        import torch

        def three(x):
            return x, x, x

        @torch.no_grad()
        def wrapped(x):
            result = three(x)
            return result

        async def later(x):
            return x, x, x

        def rows(xs):
            for x in xs:
                yield x, x, x

        @contextlib.contextmanager
        def opened(x):
            yield x, x, x

        def metrics(x):
            return {"loss": x, "count": 1}

        class Pair(NamedTuple):
            left: int
            right: int

        @dataclasses.dataclass
        class Output:
            loss: float

        def pair():
            return Pair(1, 2)

        def output():
            return Output(0.0)

        def without_state(x):
            return x, None

        @ray.remote
        class Actor:
            def step(self):
                return 1, 2, 3

        class Net(torch.nn.Module):
            def forward(self, x):
                return x, x, x

        async def wrong(x):
            a, b = three(x)  # <- error
            a, b, c, d, *rest = three(x)  # <- error
            a, b = wrapped(x)  # <- error
            a, b = await later(x)  # <- error
            a, b = ray.get(Actor.remote().step.remote())  # <- error
            a, b = Net()(x)  # <- error
            kept = three(x)
            a, b = kept  # <- error
            three(x)[3]  # <- error
            three(x)["loss"]  # <- error
            loss = three(x)
            loss.backward()  # <- error
            three(x) / 2  # <- warning
            metrics(x)["accuracy"]  # <- error
            a, b, c = pair()  # <- error
            a, b = output()  # <- error
            for a, b in rows(x):  # <- error
                pass
            with opened(x) as (a, b):  # <- error
                pass
            a, state = without_state(x)
            state.clear()  # <- error

        async def right(x):
            a, b, c = three(x)
            a, *rest = three(x)
            a, b = rows(x)
            for a, b in three(x):
                pass
            three(x).count(x), pair().left, output().loss, metrics(x)["loss"]
            filled = metrics(x)
            filled["accuracy"] = 1
            print(filled["accuracy"])
            either = three(x)
            if len(either) == 2:
                a, b = either
            try:
                a, b = three(x)
            except ValueError:
                pass
            a, state = without_state(x)
            if state:
                state.clear()
        """,
    )


def test_flags_and_data_choose_between_returns():
    check(
        RULE,
        """
        def attend(x, weights=False, cache=None):
            if cache is not None:
                return x, x, cache
            return (x, x) if weights else x

        def padded(rows):
            if len(rows) == 0:
                return [], []
            return rows, rows, len(rows)

        class Model:
            def run(self, x):
                if self.auxiliary:
                    return x, x, x
                return x, x

        def use(x, flag):
            a, b = attend(x, weights=True)
            a, b, c = attend(x, weights=True)  # <- error
            a, b, c = attend(x, cache=x)
            a, b = attend(x, flag)
            attend(x).backward()
            a, b = Model().run(x)
            a, b, c = padded(x)  # <- warning
            if x:
                a, b, c = padded(x)
        """,
    )


def test_overrides_and_namesakes():
    check(
        RULE,
        """
        class Policy:
            def forward(self, batch):
                raise NotImplementedError

            def act(self, batch):
                return batch, batch

            def reset(self):
                return self.fresh

            def explore(self, batch):
                action, value = self.act(batch)

        class Plain(Policy):
            def forward(self, batch):
                return batch, None

            def act(self, batch):
                return batch, batch, batch

            def reset(self):
                self.steps = 0

            def explore(self, batch):
                action, value, noise = self.act(batch)

            def split_rewards(self, batch):
                return batch, batch, batch

        def update(policy: Policy, batch):
            loss, logs = policy.forward(batch)
            return loss.item(), logs

        def train(policy: Policy, other, batch):
            action, value = policy.act(batch)  # <- warning
            policy.reset().clear()  # <- warning
            loss, logs = update(policy, batch)
            print({**logs})  # <- warning
            a, b = other.split_rewards(batch)  # <- warning
            a, b = other.act(batch)
        """,
    )


CALLERS = """
    from lab.losses import hidden, one, two, optional

    def train(x, log):
        a, b = hidden(x)  # <- warning
        log(one(x))  # <- warning
        loss, logs = two(x)  # <- warning
        a, b = optional(x, log)  # <- warning
"""
STRANGER = """
    def train(worker, x):
        a, b = worker.split_rewards(x)  # <- warning
"""
BEFORE = """
    from tracing import traced

    @traced
    def hidden(x):
        return x, x

    def one(loss):
        return loss

    def two(loss, logs=None):
        return loss, logs

    def optional(x, both):
        return (x, x) if both else x

    class Worker:
        def split_rewards(self, x):
            return x, x
"""


def test_untouched_callers_of_a_changed_result():
    after = BEFORE.replace("x, x", "x, x, x").replace("return loss\n", "return loss, {}\n")
    findings = check(
        RULE,
        {"lab/losses.py": after.replace("return loss, logs", "return loss")},
        {"lab/losses.py": BEFORE, "lab/train.py": CALLERS, "lab/stranger.py": STRANGER},
    )
    assert {one.cause.path for one in findings} == {"lab/losses.py"}


def test_an_annotation_counts_only_where_a_result_is_handed_on():
    code = """
    import library

    def split(batch) -> tuple[int, int]:
        return library.split(batch)

    def pool(batch) -> tuple[int, int]:
        features = batch.mean()
        return features.view(-1)

    def step(batch):
        split(batch).detach()  # <- warning
        pool(batch).detach()
    """
    check(RULE, code)


def test_an_override_that_the_caller_has_ruled_out():
    code = """
    class Policy:
        def loss(self):
            return 1, 2

        def schedule(self):
            return object()

    class Other(Policy):
        def loss(self):
            return 1, 2, 3

        def schedule(self):
            return None

    def make(name) -> Policy: ...

    def train(name):
        policy = make(name)
        loss, metrics = policy.loss()  # <- warning
        policy.schedule().step()  # <- warning

    def train_plain():
        policy = make("plain")
        loss, metrics = policy.loss()
        policy.schedule().step()

    def train_checked(policy: Policy):
        result = policy.loss()
        assert len(result) == 2
        loss, metrics = result
    """
    check(RULE, code)
