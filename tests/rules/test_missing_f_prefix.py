import json

from tests.rules.marked import check, fixed, found

RULE = "missing-f-prefix"


def test_fields_that_nothing_fills_in():
    check(
        RULE,
        """
        def train(self, step, folder, loss):
            logger.info("At step {self.step + 1}")  # <- warning
            logger.warning(
                f"No state for {step}, "
                "expected {folder!r}"  # <- warning
            )
            assert loss, "loss is {loss:.3f}"  # <- warning
            open("{folder}/log.txt")  # <- warning
            problem = "Unknown format {folder} in run #{step}"  # <- warning
            warn(problem)
            title = "run of {self.name}"  # <- warning
            label = "step {step}"  # <- suspected
            raise Diverged("after {len(folder)} files")  # <- warning
        """,
    )


def test_templates_and_other_braces():
    check(
        RULE,
        r'''
        import re

        NAME = "{name}"

        def fine(step, epoch, name, text, greeting="hello {name}"):
            """Saves {step}."""
            print("{step}".format(step=step), "{unknown}", "${name}", "{{name}}", b"{name}", "{name} and {}")
            logger.info("at {step}", step=step)
            later = "step {step}"
            later.format(**locals())
            tidied = tidy("step {step}")
            tidied.format(**locals())
            run("print(f'at {step}')")
            run("rpm --eval %{__python}")
            prompt = "Answer {text}"
            PromptTemplate(prompt)
            ModelCheckpoint(filename="{epoch}-{step}")
            re.compile(r"\p{name}")
            text.replace("{name}", name)
            (f"{epoch} " "{step}").format(step=1)
            if "{name}" not in text:
                raise ValueError("the text needs a {name} placeholder")

            @app.get("/runs/{name}")
            def route(): ...
        ''',
    )


def test_a_string_that_a_call_takes_as_it_is():
    check(
        RULE,
        """
        from sizes import LIMIT

        def run(self, rows, step, cost, key):
            self.metrics.add("train/{key}", step)  # <- warning
            rows.append("over {LIMIT}, at ${cost:.2f}")  # <- warning
            print("{'=' * 80}")  # <- warning
            print("{', '.join(str(row) for row in rows)} in {{braces}}")  # <- warning
            print("{'Step':<10} {'Loss':>8}")  # <- warning
            key.startswith("layers.{step}.")  # <- warning
            track(rows, desc="step {step}")  # <- warning
            Saver(pattern="{key}-{step}")  # <- suspected
            print('{"step": step}', "{step, cost}", "{step: int}", "{id}", cost)

        def folder(step):
            return "checkpoints/{step}"  # <- warning
        """,
    )


def test_a_callee_that_fills_its_argument_in():
    texts = """
        def render(text, values):
            return text.format(**values)

        def show(text):
            print(text)

        class Namer:
            def __init__(self, pattern):
                self._pattern = pattern

            def name(self, step):
                return self._pattern.format(step=step)
        """
    use = """
        from texts import Namer, render, show

        def run(step, values):
            render("at {step}", values)
            Namer("at {step}")
            show("at {step}")  # <- warning
            return step
        """
    check(RULE, {"texts.py": texts, "use.py": use})


def test_the_fix_adds_the_prefix():
    assert fixed(RULE, "step = 1\nprint('at {step}')\n") == "step = 1\nprint(f'at {step}')\n"


def test_a_notebook_sees_the_names_of_earlier_cells():
    cells = [{"cell_type": "code", "source": [code]} for code in ("%time step = 1\n", "loss = 2", "print('{loss}')")]
    [finding] = found(RULE, {"run.ipynb": json.dumps({"cells": cells, "nbformat": 4, "metadata": {}}, indent=1)})
    assert finding.fix is None


def test_unpacked_keywords_may_fill_the_fields():
    check(RULE, 'def show(reward, values):\n    print(reward)\n    logger.info("Reward: {reward}", **values)')
