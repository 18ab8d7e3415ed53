from tests.rules.marked import check

RULE = "missing-sibling-guard"

WORKER = """
    class Worker:
        def train(self, data):
            batches, real = self.split(data)
            for index, batch in enumerate(batches):
                if index < real:
                    self.learn(batch)

        def predict(self, data):
            batches, real = self.split(data)
            for number, item in enumerate(batches):
                result = self.model(item)
                if number >= real:
                    continue
                yield result

        def score(self, data):
            batches, real = self.split(data)
            for position, batch in enumerate(batches):{}
                yield self.model(batch)
    """


def test_a_guard_is_recognised_either_way_round_and_under_other_names():
    [finding] = check(RULE, WORKER.format("  # <- suspected"))
    assert [step.line for step in finding.evidence] == [5, 12]


def test_any_test_of_the_same_values_counts():
    check(RULE, WORKER.format("\n                if position == real: break"))


def test_a_loop_that_could_not_make_the_test():
    check(
        RULE,
        WORKER.format("").replace(
            "real = self.split(data)\n            for position", "_ = data\n            for position"
        ),
    )


def test_one_sibling_is_enough_when_the_bodies_match():
    check(
        RULE,
        """
        class Average:
            def update(self):
                for name, weight in self.model.named_parameters():
                    if not weight.requires_grad:
                        continue
                    self.shadow[name].copy_(weight.data)

            def restore(self):
                for name, weight in self.model.named_parameters():  # <- suspected
                    weight.data.copy_(self.shadow[name])
        """,
    )


def test_a_none_that_two_siblings_skip_and_that_raises_here():
    code = """
        def scale(model):
            for weight in model.parameters():
                if weight.grad is None:
                    continue
                weight.grad *= 2

        def clip(model):
            for tensor in model.parameters():
                if tensor.grad is not None:
                    tensor.grad.clamp_(-1, 1)

        def norms(model):
            for one in model.parameters():  # <- warning
                yield one.grad.norm()

        def show(model):
            for one in model.parameters():  # <- suspected
                print(one.grad)
        """
    check(RULE, code)
