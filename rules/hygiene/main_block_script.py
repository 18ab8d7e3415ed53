from collections.abc import Iterator

import libcst as cst

from reviewer import Finding, PythonFile, PythonRule, Severity
from reviewer.semantics.flow.branches import named_test
from reviewer.semantics.flow.names import last_name, spelling

_FEWEST_LINES = 60
_FEWEST_STATEMENTS = 15


class MainBlockScript(PythonRule):
    """A long script lives under `if __name__ == "__main__"`.

    Nothing in it can be imported or tested, and all its variables are globals that the functions above can read
    by accident. Move it into a `main()` function.

    The block must have 60 lines and 15 statements, not counting `add_argument` calls, and be longer than the file's
    functions and classes together. Notebooks and tests are left alone.
    """

    id = "main-block-script"
    severity = Severity.NOTE
    checks_tests = False
    question = "Is there logic in this block that someone would want to import or test?"

    flags = ['if __name__ == "__main__":\n' + "    train(\n        model,\n        data,\n    )\n" * _FEWEST_STATEMENTS]
    allows = [
        """
        if __name__ == "__main__":
            main()
        """
    ]

    def check(self, file: PythonFile) -> Iterator[Finding]:
        if file.is_notebook or "__main__" not in file.text:
            return
        for block in file.module.body:
            if isinstance(block, cst.If) and spelling(named_test(block.test, file), file) in (
                '__name__=="__main__"',
                '"__main__"==__name__',
            ):
                lines = file.end_line(block.body) - file.line(block)
                options = sum(last_name(call.func) == "add_argument" for call in file.find(cst.Call, block))
                count = len(file.find(cst.SimpleStatementLine, block)) - options
                definitions = (one for one in file.module.body if isinstance(one, cst.FunctionDef | cst.ClassDef))
                elsewhere = sum(file.end_line(one) - file.line(one) + 1 for one in definitions)
                if lines >= _FEWEST_LINES and count >= _FEWEST_STATEMENTS and lines > elsewhere:
                    yield self.finding(
                        file.locate(block.test),
                        "None of this script can be imported or tested, because it lives under the `__main__` test. "
                        "Move it into a `main()` function.",
                        evidence=[file.evidence(block, f"the block has {lines} lines; functions have {elsewhere}")],
                    )
