from collections.abc import Iterator

from reviewer import Finding, PythonFile, PythonRule
from reviewer.semantics.flow.names import quoted
from reviewer.semantics.imports.optional import bare_uses


class OptionalImport(PythonRule):
    """A name is imported only if a package is there, and is used where it need not be.

    The author has the package, so only those who lack it get the `NameError`. Most uses of such a name are reached
    only through a setting that implies the package, so the rule keeps to two that are not:

    - One that runs as the module is imported: a base class, a decorator, a default, or an annotation without quotes.
    - An `isinstance` test, which is there to tell whether the package is in use, under no condition of its own.

    Left alone: a function or class that refuses to run without the package or always uses it, a helper that is only
    called under the guard, a name that has a fallback, and tests.
    """

    id = "optional-import"
    question = "Can this line run when the test around the import is false?"
    checks_tests = False

    flags = [
        """
        from transformers.utils import is_peft_available

        if is_peft_available():
            from peft import PeftModel

        def weights(model):
            if isinstance(model, PeftModel):
                model = model.merge_and_unload()
            return model.state_dict()
        """
    ]
    allows = [
        """
        from transformers.utils import is_peft_available

        if is_peft_available():
            from peft import PeftModel

        def weights(model):
            if is_peft_available() and isinstance(model, PeftModel):
                model = model.merge_and_unload()
            return model.state_dict()
        """
    ]

    def check(self, file: PythonFile) -> Iterator[Finding]:
        for read, guard, asks in bare_uses(file):
            test = quoted(guard.test, file)
            yield self.finding(
                file.locate(read),
                f"This raises `NameError` unless {test} holds, since `{read.value}` is imported only then. "
                + (f"Test {test} first." if asks else "It runs as the module is imported, so guard or quote it."),
                evidence=[file.evidence(guard, f"`{read.value}` is imported only under this test")],
                group=read.value,
            )
