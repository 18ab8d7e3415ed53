from tests.rules.marked import check, found

RULE = "none-check"

LAYOUT = """
    class Layout:
        shard: bool = False
        offload: bool | None = None

        def __init__(self, stages):
            self.deep = stages > 4

        @property
        def pipelined(self):
            return self.stages > 1

        @property
        def parallel(self):
            return self.pipelined or self.deep

        @property
        def group(self):
            return self.mesh or self.pipelined

        def is_last(self) -> bool:
            return lookup(self)
    """


def test_bools_of_other_files():
    check(
        RULE,
        {
            "layout.py": LAYOUT,
            "build.py": """
        from layout import Layout

        class Builder:
            def __init__(self, layout: "Layout"):
                self.layout = layout

            def build(self, other: Layout | None):
                if self.layout.parallel is not None:  # <- warning
                    split()
                if other.deep is None:  # <- warning
                    split()
                if other.is_last() != None:  # <- warning
                    split()
                if other.shard is not None:  # <- warning
                    split()
                if other.shard is not None:
                    options["shard"] = other.shard
                if other.offload is None or other.group is None or other.is_last is None:
                    split()
        """,
        },
    )


def test_bools_of_the_same_function():
    check(
        RULE,
        """
        parser.add_argument("--dry-run", action="store_true")
        parser.add_argument("--cache", action="store_true", default=None)

        def run(args, size, fast: bool, exact: bool = None):
            large = size > 10 and not isinstance(size, float)
            if large is not None:  # <- warning
                split()
            if args.dry_run is not None:  # <- warning
                split()
            if fast is not None:  # <- suspected
                split()
            if args.cache is None or exact is None:
                split()
            assert large is not None
        """,
    )


def test_a_value_used_where_it_is_none():
    check(
        RULE,
        """
        def wrong(self, mask, bias, items, limit, seed, scale):
            if mask is None:
                mask = mask.float()  # <- error
            if bias is not None or bias.ndim > 1:  # <- error
                split()
            count = 0 if items is not None else len(items)  # <- error
            if self.cache is None:
                self.cache.clear()  # <- error
            if seed is None:
                set_seed(seed)  # <- suspected
            if scale is not None:
                return 1
            return scale * 2  # <- error

        def right(self, mask, bias, items, model, state):
            if mask is None:
                mask = ones()
                mask.fill_(1)
            if bias is None or bias.ndim > 1:
                print(bias, bias.__class__)
            if self.cache is None:
                self.load()
                self.cache.clear()
            if model is None:
                import model
                model.build()
            if state is None:
                for item in items:
                    if item.late:
                        state.add(item)
                    state = item
            if items is None:
                return items
            return items[0]
        """,
    )


def test_a_property_that_becomes_a_bool_breaks_an_unchanged_test():
    before = {
        "layout.py": "class Layout:\n    @property\n    def stages(self):\n        return self._stages\n",
        "build.py": """
            from layout import Layout

            def build(layout: Layout):
                return 1 if layout.stages is None else 2  # <- warning
            """,
    }
    [finding] = check(RULE, {"layout.py": before["layout.py"].replace("_stages", "_stages > 1")}, before)
    assert (finding.cause.path, finding.cause.line) == ("layout.py", 4)


def test_a_new_name_does_not_make_old_findings_of_other_files_new():
    before = {"old.py": "def load_all(x):\n    if x is None:\n        x.load()\n", "new.py": "pass\n"}
    assert not found(RULE, {"new.py": "def load_all(): ...\n"}, before)


def test_an_object_of_unknown_type_when_every_namesake_is_a_bool():
    layout = "class Layout:\n    @property\n    def tp_enabled(self):\n        return self.tp > 1\n"
    use = "def build(layout):\n    if layout.tp_enabled is not None:{}\n        split()\n"
    check(RULE, {"layout.py": layout, "use.py": use.format("  # <- warning")})
    check(RULE, {"layout.py": layout, "use.py": use.format(""), "other.py": "class Other:\n    tp_enabled = None\n"})


def test_filling_in_an_inherited_default_does_not_make_it_a_bool():
    code = """
        class Arguments(library.Arguments):
            def __post_init__(self):
                if self.checkpointing is None:
                    self.checkpointing = True

        class Own:
            def __init__(self):
                self.checkpointing = False

            def start(self):
                if self.checkpointing is None:  # <- warning
                    self.checkpointing = True
    """
    check(RULE, code)


def test_what_a_test_shows_lasts_until_something_may_undo_it():
    code = """
        import sys

        def shown(self, batch, options, rows):
            if self.batch is None:
                logger.info("no batch")
                for tensor in self.batch.values():  # <- error
                    tensor.pin()
            if options["mask"] is None:
                options["mask"] += 1  # <- error
            missing = batch is None
            if missing:
                first, second = batch  # <- error
            if rows is not None:
                sys.exit()
            return [row for row in rows]  # <- error

        def undone(self, options, key, model, rows, size):
            global CACHE
            if CACHE is None:
                fill()
                CACHE.clear()
            if options["mask"] is None:
                options[key] = 1
                options["mask"].sum()
            if self.layer is None:
                super().build()
                self.layer.train()
            config = model.config
            if model.config.pad is None:
                config.pad = 0
                print(model.config.pad + 1)
            missing = rows is None
            rows = rows or []
            if missing:
                rows.append(1)
            if size is None:
                later = lambda: size + 1
                if size is not None:
                    print(size + 1)
                try:
                    size.numel()
                except AttributeError:
                    size = 0
        """
    check(RULE, code)


def test_an_optional_field_with_a_bool_default_may_be_none():
    code = """
        class Options:
            fused: bool | None = True

        def build(options: Options):
            fused = options.fused
            return 1 if fused is None else 2
        """
    check(RULE, code)
