"""Keys that stand in one section and are needed in another, in code that no entry point is seen to reach."""

import pytest

SELECT = ("--select", "config-missing-key,config-undeclared-read", "--profile", "assertive")

CONFIG = "policy:\n  learner: {batch_size: 8, epochs: 1}\n  sampler: {top_p: 0.9, replicas: 2}\n"
WORKER = """
    class Worker:
        def start(self):
            print(self.cfg.learner.batch_size, self.cfg.learner.epochs, self.cfg.sampler.top_p)
            if self.is_first:
                print(READ)
"""
MISPLACED = WORKER.replace("READ", "self.cfg.sampler.batch_size")


def places(outcome):
    return [(item["rule"], at["path"], at["line"]) for item in outcome.findings for at in (item, *item["also"])]


@pytest.mark.parametrize(
    "worker",
    [
        MISPLACED,
        WORKER.replace("READ", "self.cfg['sampler']['batch_size']"),
        MISPLACED + "            self.cfg.learner.batch_size = 2\n",
    ],
)
def test_a_key_is_read_from_the_wrong_section(project, worker):
    outcome = project.audit({"run.yaml": CONFIG, "worker.py": worker}, *SELECT)
    assert places(outcome) == [("config-undeclared-read", "worker.py", 5)]
    (finding,) = outcome.findings
    assert finding["confidence"] == "suspected"
    assert "`policy.sampler.batch_size`" in finding["message"]
    assert "`policy.learner.batch_size`" in str(finding["evidence"])


@pytest.mark.parametrize(
    "files",
    [
        {"worker.py": WORKER.replace("READ", "self.cfg.sampler.get('batch_size') and self.cfg.sampler.batch_size")},
        {"large.yaml": CONFIG.replace("replicas", "batch_size")},
        {"mixed.yaml": "policy:\n  sampler: [{top_p: 0.9}]\n"},
        {"prepare.py": "def fill(sampler_cfg):\n    sampler_cfg['batch_size'] = 4\n"},
        {"run.sh": "python train.py +policy.sampler.batch_size=4\n"},
        {"schema.py": "class Sampling:\n    top_p: float\n    batch_size: int = 4\n"},
    ],
)
def test_the_other_section_may_have_the_key_too(project, files):
    assert places(project.audit({"run.yaml": CONFIG, "worker.py": MISPLACED} | files, *SELECT)) == []


def entry(name):
    return f"""
        import hydra

        @hydra.main(config_path="conf", config_name="{name}")
        def main(cfg):
            print(cfg.seed)
    """


SAMPLER = """
    class Sampler:
        def draw(self):
            return self.cfg.top_p, self.cfg.replicas, self.cfg.beams
"""
SECTION = "sampler: {top_p: 0.9, replicas: 2, beams: 1}"
TWO_PROGRAMS = {
    "train.py": entry("train"),
    "serve.py": entry("serve"),
    "sampler.py": SAMPLER,
    "conf/train.yaml": f"seed: 1\npolicy:\n  {SECTION}\n",
    "conf/serve.yaml": f"seed: 1\n{SECTION}\n",
}
NEW_KEY = {
    "sampler.py": SAMPLER.replace("cfg.beams", "cfg.beams, self.cfg.max_length"),
    "conf/train.yaml": TWO_PROGRAMS["conf/train.yaml"].replace("}", ", max_length: 9}"),
}


def test_a_new_key_misses_a_like_section_at_another_depth(project):
    outcome = project.review(TWO_PROGRAMS, NEW_KEY, *SELECT)
    assert places(outcome) == [("config-missing-key", "conf/serve.yaml", 2)]
    (finding,) = outcome.findings
    assert finding["confidence"] == "suspected"
    assert "`sampler.max_length`" in finding["message"]
    assert "conf/train.yaml" in str(finding["evidence"])


@pytest.mark.parametrize(
    ("before", "written"),
    [
        ({}, {"conf/serve.yaml": TWO_PROGRAMS["conf/serve.yaml"].replace("}", ", max_length: 9}")}),
        ({}, {"sampler.py": SAMPLER.replace("cfg.beams", "cfg.beams, self.cfg.get('max_length')")}),
        ({}, {"schema.py": "class Sampling:\n    max_length: int = 9\n"}),
        ({"conf/serve.yaml": "seed: 1\nsampler: {top_p: 0.9, shuffle: true}\n"}, {}),
        ({"conf/serve.yaml": TWO_PROGRAMS["conf/serve.yaml"].replace("}", ", enabled: false}")}, {}),
    ],
)
def test_a_section_that_does_not_need_the_new_key(project, before, written):
    assert places(project.review(TWO_PROGRAMS | before, NEW_KEY | written, *SELECT)) == []


@pytest.mark.parametrize(
    ("old", "expected"),
    [("  beams: 1\n", [("config-undeclared-read", "sampler.py", 3)]), ("  # no beams yet\n", [])],
)
def test_an_untouched_reader_is_at_fault_only_if_a_key_was_taken_out(project, old, expected):
    kept = "sampler:\n  top_p: 0.9\n  replicas: 2\n"
    before = {"sampler.py": SAMPLER, "run.yaml": kept + old}
    assert places(project.review(before, {"run.yaml": kept}, *SELECT)) == expected
