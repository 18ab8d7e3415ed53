import random
import string

from tests.rules.marked import check, fixed, found

RULE = "misspelt-literal"
ESTABLISHED = """
    def build(schedule, batch, config):
        if schedule == "cosine":
            return batch["attention_mask"], {"role": "assistant"}
        if config.optimizer == "lamb" or config.family == "mistral":
            return batch.get("attention_mask"), {"role": "assistant"}
        return make(schedule="cosine", optimizer="lamb", family="mistral"), {"attention_mask": os.environ["WORLD_SIZE"]}

    def size(target_is_pad, metrics):
        print(os.getenv("WORLD_SIZE"), metrics["train/reward"], batch["layer_1"])
        return metrics["train/reward"], batch["layer_1"]
    """


def test_a_lone_word_beside_an_established_one_in_each_role():
    uses = """
        def use(schedule, batch, metrics, kind):
            if schedule == "cosne": ...  # <- warning
            if kind in ("linear", "coisne"): ...  # <- warning
            if schedule.startswith("cossine"): ...  # <- warning
            match schedule:
                case "cosime": ...  # <- warning
            if "atention_mask" in batch:  # <- warning
                print(batch["atention_mask"])  # <- warning
            batch["attention_maks"] = 1  # <- warning
            print(os.environ.get("WORLD_SZE"))  # <- warning
            print(metrics["train/rewrad"])  # <- warning
            target_is_pad = batch.get("target_id_pad")  # <- warning
            return make(schedule="cosiine"), 1  # <- warning

        REPLY = {"role": "assitant"}  # <- warning
        """
    check(RULE, {"build.py": ESTABLISHED, "use.py": uses})


def test_spellings_that_differ_by_design():
    uses = """
        class MixtralBlock: ...

        def use(config, batch, kind, schedule):
            print(batch["attention_masks"], batch["layer_2"], kind == "qmistral", kind == "Cosine")
            print(config.optimizer == "lamp", config.family == "mixtral", make(colour="cosime"))
            print(schedule in ("cosine", "cosinh"), schedule == "cosie", schedule == "cosin")
            batch["atention_mask"] = batch.get("atention_mask")
            if config.family == "mistral": ...
            elif config.family == "mistrol": ...
        """
    others = {"recipe.yaml": "schedule: cosie", "README.md": "Use `cosin`.", "test_use.py": 'schedule == "csoine"'}
    check(RULE, {"build.py": ESTABLISHED, "use.py": uses, **others})


def test_every_kind_of_slip_inside_a_word():
    chance, word = random.Random(0), "attention_mask"
    slips = set()
    for at in (2, 4, 6, 11, 12):
        letter = chance.choice([one for one in string.ascii_lowercase if one not in word])
        start, rest = word[:at], word[at:]
        slips |= {start + rest[1:], start + letter + rest, start + letter + rest[1:], start + rest[1::-1] + rest[2:]}
    lines = "".join(f'batch["{slip}"]  # <- warning\n' for slip in sorted(slips))
    check(RULE, {"build.py": ESTABLISHED, "use.py": lines})


def test_a_value_outside_its_literal_enum_or_table():
    kinds = """
        import enum
        from typing import Literal

        Reduction = Literal["mean", "sum"]
        SIZES = {"small": 1, "large": 2}

        class Stage(str, enum.Enum):
            FIT = "fit"
            TEST = "test"

        class Lenient(enum.Enum):
            FIT = "fit"

            @classmethod
            def _missing_(cls, value): ...

        class Config:
            reduction: Reduction | None = None
            loose: Reduction | str = "mean"

            def __init__(self, options):
                computed = options.reduction
                self.computed = computed
        """
    uses = """
        from kinds import SIZES, Config, Lenient, Reduction, Stage

        def use(config: Config, how: Reduction, other: Reduction):
            print(how == "max")  # <- warning
            print(config.reduction in ("sum", "none"))  # <- warning
            print(Stage("train"))  # <- error
            print(Stage["fit"])  # <- error
            print(SIZES["tiny"])  # <- warning
            other = other.upper()
            print(other == "SUM", how == "sum", config.loose == "max", SIZES["small"], SIZES["huge"])
            print(config.computed == "max", Stage("fit"), Stage["FIT"], Lenient("train"))
            if "medium" in SIZES:
                print(SIZES["medium"])
            try:
                Stage("predict")
            except ValueError: ...
        """
    check(RULE, {"kinds.py": kinds, "use.py": uses, "plugin.py": 'import kinds\nkinds.SIZES["huge"] = 3'})


def test_a_review_finds_the_reader_that_a_corrected_key_leaves_behind():
    writer = 'def collate(batch):\n    batch["{}"] = 1\n'
    before = {"collate.py": writer.format("lenghts"), "loss.py": 'print(batch["lenghts"])'}
    [finding] = found(RULE, {"collate.py": writer.format("lengths")}, before)
    assert finding.location.path == "loss.py"


def test_the_fix_keeps_the_quotes():
    assert "schedule == 'cosine'" in fixed(RULE, ESTABLISHED + "\n    print(schedule == 'cosnie')\n")


def test_two_words_that_run_together_between_literals():
    code = """
        def checkpoint(step):
            warn(
                f"Step {step} is past the end of the"  # <- warning
                "schedule and is skipped. The last check"
                "point is kept, "
                "and its path is "
                "runs/latest"
                "weights and so on"
            )
        """
    check(RULE, code)
    assert 'end of the "' in fixed(RULE, code)


def test_one_use_in_the_same_role_establishes_a_long_name():
    code = """
    def advantages(estimator):
        return estimator == "leave_one_out_mean" or estimator == "grpo"

    def needs_a_critic(estimator):
        return estimator not in ("leave_one_out_meam", "grpe")
    """
    [finding] = found(RULE, {"a.py": code, "README.md": "Use `leave_one_out_mean` or `grpo`."})
    assert "`leave_one_out_meam`" in finding.message
    assert not found(RULE, code)


def test_a_generated_file_has_no_typos():
    known = "def pick(kind):\n    return kind == 'cosine_decay' or 'cosine_decay'\nSCHEDULES = ['cosine_decay']\n"
    code = "def f(kind):\n    return kind == 'cosine_decy'"
    check(RULE, {"a.py": known, "b.py": f"{code}  # <- warning\n"})
    check(RULE, {"a.py": known, "b.py": f"# Generated by a compiler. DO NOT EDIT!\n{code}\n"})
