from tests.rules.marked import check, fixed

RULE = "argument-not-forwarded"


def test_options_that_are_dropped():
    check(
        RULE,
        """
        import torch
        import torch.distributed as dist

        def sample(count, temperature=1.0, seed=None): ...

        def unused(count, temperature):
            return sample(count)  # <- suspected

        def cut(text, max_length=8): ...

        def never_used(text, max_length):
            return cut(text)  # <- warning

        def constant(count, temperature):
            return sample(count, temperature=0.7)  # <- warning

        def for_a_library(path, weights_only):
            return torch.load(path, weights_only=False)  # <- warning

        def switched_off(count, seed):
            return sample(count, seed=None)  # <- suspected

        def unseeded(count, seed):
            return sample(count)  # <- warning

        def walk(tree, timeout=10):
            wait(tree, timeout)
            return [walk(child) for child in tree]  # <- warning

        def total(value, group):
            dist.all_reduce(value)  # <- warning

        class Base:
            def draw(self, temperature): ...

        class Greedy(Base):
            def draw(self, temperature):
                return sample(1, temperature=0)  # <- suspected

        def one_branch(count, temperature, many):
            if many:
                return sample(2 * count, temperature=temperature)
            return sample(count)  # <- suspected

        def throughout(count, seed):
            shuffle(seed=seed)
            return sample(count)  # <- suspected

        class Sampler:
            def __init__(self, temperature):
                self.temperature = temperature

            def draw(self):
                return sample(1)  # <- suspected

        def average(value, process_group):
            dist.all_reduce(value)  # <- suspected
            return value / dist.get_world_size(process_group)
        """,
    )


def test_options_that_are_dealt_with():
    check(
        RULE,
        """
        def sample(count, temperature=1.0, seed=None): ...

        def unpacked(count, temperature, **options):
            return sample(count, **options)

        def applied(count, temperature):
            return sample(count) / temperature

        def tested(count, seed):
            if seed is None:
                return sample(count)
            return sample(count, seed=seed)

        def folded_in(count, seed):
            count = jitter(count, seed)
            return sample(count)

        def discarded(count, seed):
            del seed
            return sample(count)
        """,
    )


def test_the_fix_passes_the_option():
    code = "def sample(count, seed=0): ...\ndef draw(seed):\n    return sample(3)\n"
    assert fixed(RULE, code).endswith("sample(3, seed=seed)\n")


def test_a_setting_that_is_read_into_a_local():
    losses = "def entropy(x, agg_mode): ...\ndef policy(x{}): ...\n"
    step = """
    from losses import entropy, policy

    def step(config, x):
        first = policy(x)
        agg_mode = config.agg_mode
        second = policy(x)  # <- {}
        return first, second, entropy(x, agg_mode)
    """
    grown = losses.format(", agg_mode='mean'")
    check(RULE, {"losses.py": grown, "step.py": step.format("suspected")})
    check(RULE, {"losses.py": grown}, before={"losses.py": losses.format(""), "step.py": step.format("warning")})


def test_an_old_option_that_the_callee_does_not_read_either():
    code = """
        def log_policy(graph, example_inputs=None):
            print(graph)

        def tag(graph, example_inputs=None):
            log_policy(graph)  # <- {}
    """
    check(RULE, code.format("suspected"))
    check(RULE, code.format("warning"), before={})
