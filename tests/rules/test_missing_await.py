from tests.rules.marked import check, fixed

RULE = "missing-await"


def test_coroutines_that_are_dropped_or_used():
    check(
        RULE,
        """
        import asyncio
        import inspect

        from bridges import blocking

        async def fetch(key):
            return key

        def fetch_first():
            return fetch(0)

        @blocking
        async def bridged():
            return 1

        class Engine:
            async def pause_generation(self): ...

            async def wake(self): ...

        async def wrong(engine):
            fetch(1)  # <- warning
            fetch_first()  # <- warning
            unread = fetch(2)  # <- warning
            asyncio.sleep(1)  # <- warning
            asyncio.Queue().put(1)  # <- warning
            a, b = fetch(3)  # <- error
            reply = fetch(4)  # <- error
            assert isinstance(reply, dict)
            print(reply["text"])
            if fetch(5):  # <- warning
                engine.pause_generation()  # <- warning
            return fetch(6)  # <- warning

        async def right(engine, pool):
            await engine.pause_generation()
            later = fetch(1)
            asyncio.create_task(fetch(2))
            await asyncio.gather(*[fetch(key) for key in range(3)])
            await later
            maybe = fetch(3)
            if inspect.isawaitable(maybe):
                maybe = await maybe
            print(maybe.text)
            fetch(4).close()
            handed = fetch(5)
            pool.submit(handed)
            bridged()
            engine.wake()
        """,
    )


def test_a_test_s_own_helper():
    code = """
        class TestEngine:
            async def verify(self): ...

            async def test_wakes(self):
                self.verify()  # <- warning
    """
    check(RULE, {"tests/test_engine.py": code})


BEFORE = """
    import asyncio

    async def score(row): ...

    async def limited(work):
        return await asyncio.wait_for(work, 5)

    class Engine:
        async def wake(self): ...

    async def run(engine, row, log):
        await engine.wake()
        value = await score(row)
        log(value)

    async def run_all(rows):
        for row in rows:
            await score(row)

    async def run_one(row):
        await score(row)
"""
AFTER = """
    import asyncio

    async def score(row): ...

    async def limited(work):
        return await asyncio.wait_for(work, 5)

    class Engine:
        async def wake(self): ...

    async def run(engine, row, log):
        engine.wake()  # <- warning
        value = score(row)  # <- warning
        log(value)

    async def run_all(rows):
        pending = []
        for row in rows:
            work = score(row)
            pending.append(work)
        await asyncio.gather(*pending)

    async def run_one(row):
        work = score(row)
        await limited(work)
"""


def test_an_await_that_the_change_removed():
    check(RULE, AFTER, BEFORE)


def test_untouched_callers_of_a_method_that_became_async():
    trainer = "class Trainer:\n    def run_validation(self):\n        return {}\n"
    recipe = """
        from lab.trainer import Trainer

        class Recipe(Trainer):
            def fit(self, log):
                log(self.run_validation())  # <- warning
    """
    stranger = "def report(trainer):\n    trainer.run_validation()  # <- warning\n"
    before = {"lab/trainer.py": trainer, "lab/recipe.py": recipe, "lab/report.py": stranger}
    findings = check(RULE, {"lab/trainer.py": trainer.replace("def ", "async def ")}, before)
    assert {one.cause.path for one in findings} == {"lab/trainer.py"}


def test_the_fix_awaits_the_call():
    code = "async def flush(): ...\n\nasync def stop():\n    flush()\n"
    assert fixed(RULE, code) == code.replace("    flush()", "    await flush()")
