import pytest

from tests.rules.marked import check

RULE = "incomplete-enumeration"

PLAN = """
    class Plan:
        data_config: Optional[DataShardConfig] = None
        tensor_config: TensorShardConfig | None = None
        context_config: Optional[ContextShardConfig] = None
        logging_config: Optional[LoggingConfig] = None
        train_steps: int
        warmup_steps: int
        decay_steps: int
        eval_steps: int
    """
WITH_EXPERTS = PLAN + "    expert_config: Optional[ExpertShardConfig] = None\n"


def test_a_field_that_is_left_out():
    findings = check(
        RULE,
        {
            "plan.py": WITH_EXPERTS,
            "use.py": """
        NAMES = ["data_config", "tensor_config", "context_config"]  # <- warning
        SHARDED = ["data_config", "tensor_config", "context_config", "expert_config"]

        def lengths(plan):
            return (plan.train_steps, plan.warmup_steps, plan.decay_steps)  # <- suspected

        def apart(plan):
            plan.expert_config = None
            return ["data_config", "tensor_config", "context_config"]
        """,
        },
    )
    assert findings[0].message.startswith("`expert_config` is left out")


def test_a_new_field_makes_an_unchanged_list_incomplete():
    before = {"plan.py": PLAN, "use.py": 'NAMES = ["data_config", "tensor_config", "context_config"]  # <- warning'}
    [finding] = check(RULE, {"plan.py": WITH_EXPERTS}, before)
    assert (finding.cause.path, finding.cause.line) == ("plan.py", 10)


@pytest.mark.parametrize(
    "listed",
    [
        "NAMES = ['data_config', \"tensor_config\", 'context_config']  # <- warning",
        'NAMES = ("data_config",  # <- warning\n    "tensor_config",  # the model\'s\n    "context_config",\n)',
        "def parts(a):\n    return [a.data_config,  # <- warning\n        a.tensor_config, a.context_config]",
    ],
)
def test_an_unchanged_list_is_found_however_it_is_written(listed):
    check(RULE, {"plan.py": WITH_EXPERTS}, {"plan.py": PLAN, "use.py": listed})


DISPATCH = """
    def build(optimizer):
        if optimizer == "adam":
            return Adam()
        elif optimizer == "sgd":
            return SGD()
    """
WITH_LION = DISPATCH + '    elif optimizer == "lion":\n            return Lion()\n'


def test_code_learns_a_value_that_its_declaration_rejects():
    before = {"build.py": DISPATCH, "options.py": 'add_argument("--optimizer", choices=["adam", "sgd"])  # <- warning'}
    check(RULE, {"build.py": WITH_LION}, before)


def test_without_the_change_it_is_only_suspected():
    check(RULE, {"build.py": WITH_LION, "options.py": 'optimizer: Literal["adam", "sgd"]  # <- suspected'})


def test_a_declaration_gains_a_value_that_a_validation_rejects():
    before = {
        "options.py": 'schedule: Literal["linear", "cosine", "constant"]',
        "check.py": 'assert config.schedule in ("linear", "cosine", "constant")  # <- suspected',
    }
    check(RULE, {"options.py": 'schedule: Literal["linear", "cosine", "constant", "cyclic"]'}, before)


def test_deliberate_subsets():
    check(
        RULE,
        """
        schedule: Literal["linear", "cosine", "constant", "auto"]
        reduction: Literal["linear", "cosine", "constant"]

        def resolve(options):
            if options.schedule == "auto":
                options.schedule = "cosine"

        def decays(schedule):
            assert schedule in ("linear", "cosine", "constant")
            return schedule in ("linear", "cosine")
        """,
    )


def test_an_audit_of_one_file_still_reads_the_others(project):
    files = {"plan.py": WITH_EXPERTS, "use.py": 'NAMES = ["data_config", "tensor_config", "context_config"]\n'}
    assert project.audit(files, "use.py", "--select", RULE).places == [(RULE, "use.py", 1)]


def test_two_tables_that_were_equal_until_the_change():
    code = """
    KNOWN = {{"bert", "gpt", "llama", "mamba"}}{1}

    class Counter:
        def __init__(self):
            self.estimators = {{"bert": dense, "gpt": dense, "llama": dense, "mamba": scan{0}}}
    """
    check(RULE, code.format(', "moe": sparse', "  # <- suspected"), before=code.format("", ""))
    check(RULE, code.format(', "moe": sparse', ""))
