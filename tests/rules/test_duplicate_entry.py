from tests.rules.marked import check, fixed

RULE = "duplicate-entry"


def test_pairs_that_are_added_again():
    check(
        RULE,
        """
        def launch(self, debug):
            table = [
                ("A", "1"),
                ("B", "2"),
                ("A", "1"),  # <- warning
            ]
            self.env = {"DEBUG": "INFO"}
            records = [Variable(name="DEBUG", value="INFO")]
            command = ["run", "--nodes", "2"]
            os.environ["THREADS"] = "8"
            if debug:
                self.env["DEBUG"] = "INFO"  # <- warning
                records.append(Variable(name="DEBUG", value="INFO"))  # <- warning
                command += ["--nodes", "2"]  # <- warning
                os.environ.update({"THREADS": "8"})  # <- warning
        """,
    )


def test_repeats_with_a_purpose():
    check(
        RULE,
        """
        def fine(debug, other, steps):
            env = {"DEBUG": "INFO"}
            env.update(other)
            env["DEBUG"] = "INFO"
            mode = {"fast": True}
            mode["fast"] = False
            mode["fast"] = True
            seen = [("A", "1")]
            send(seen)
            seen = [("A", "1")]
            chat = [("user", "hi"), ("bot", "yes"), ("user", "hi"), ("bot", "no")]
            extra = []
            if debug:
                extra.append(("A", "1"))
            else:
                extra.append(("A", "1"))
            counts = {"seen": 0}
            for step in steps:
                counts["seen"] = 0
                count(counts)
        """,
    )


def test_the_fix_deletes_the_line():
    code = "env = [('A', '1')]\nif debug:\n    env.append(('B', '1'))\n    env.append(('A', '1'))\n"
    assert fixed(RULE, code) == "env = [('A', '1')]\nif debug:\n    env.append(('B', '1'))\n"
