from tests.rules.marked import check

RULE = "stale-loop-variable"


def test_values_that_leak():
    findings = check(
        RULE,
        """
        def padded(batches, real):
            for index, batch in enumerate(batches):
                with autocast():
                    if index < real:
                        count = batch.size
                    else:
                        skip(batch)
                if count > 0:  # <- warning
                    record(batch)

        def swallowed(paths):
            for path in paths:
                try:
                    sample = read(path)
                except OSError:
                    warn(path)
                yield sample  # <- warning

        def waiting(queue):
            while queue:
                job = queue.pop()
                if job.ready:
                    first, rest = job.split()
                submit(first)  # <- warning

        def under_a_setting(weights, patterns):
            for weight in weights:
                if weight.is_tied:
                    group = weight.group
                if patterns is not None:
                    match(patterns, group)  # <- warning

        def own_item_is_ignored(encoders, decoders):
            for encoder in encoders:
                wrap(encoder)
            for decoder in decoders:
                wrap(encoder)  # <- warning
        """,
    )
    assert findings[0].evidence[0].text == "`count` is set only under the test `index < real`"


def test_leaks_that_may_be_meant():
    check(
        RULE,
        """
        def periodic(steps):
            for step in steps:
                if step % 100 == 0:
                    score = evaluate()
                show(score)  # <- suspected

        def chain(layers):
            for layer in layers:
                if layer.kind == "conv":
                    module = Conv()
                elif layer.kind == "dense":
                    module = Dense()
                add(module)  # <- suspected

        def search(names, rows):
            for name in names:
                for row in rows:
                    if row.name == name:
                        hit = row
                        break
                use(hit)  # <- suspected

        def leftover(encoders, decoders):
            for encoder in encoders:
                wrap(encoder)
            for decoder in decoders:
                wrap(decoder, encoder)  # <- suspected
        """,
    )


def test_values_that_are_fresh_or_kept_on_purpose():
    check(
        RULE,
        """
        def fine(batches, verbose, total):
            best = None
            for index, batch in enumerate(batches):
                if batch.large:
                    best = batch
                    total = 1
                    size = 2
                else:
                    size = 1
                if index == 0:
                    shape = batch.shape
                if verbose:
                    started = now()
                if batch.labelled:
                    loss = score(batch)
                if batch.labelled and verbose:
                    print(loss)
                if batch.valid:
                    mask = batch.mask
                else:
                    continue
                try:
                    item = batch.first()
                except IndexError:
                    raise ValueError(index)
                use(best, total, size, shape, started, mask, item, [loss for loss in batch])

        def prefetching(batches):
            for index, batch in enumerate(batches):
                if index == 0 or batch.is_new:
                    shape = batch.shape
                if batch.is_cold:
                    pending = fetch(batch)
                use(shape, pending)
                pending = fetch(batch.next)

        def parser(lines):
            for line in lines:
                if line.startswith(">"):
                    header = line
                else:
                    yield header, line

        def flagged(batches):
            for batch in batches:
                try:
                    loss = score(batch)
                except Empty:
                    report(batch)
                if everyone_succeeded():
                    loss.backward()
        """,
    )


def test_a_keyword_in_a_class_pattern_is_no_read():
    code = """
        for shape in shapes:
            if shape.is_open:
                width = shape.measure()
                print(width)
            match shape:
                case Box(width=0):
                    continue
        """
    check(RULE, code)


def test_a_guard_that_comes_first_is_not_tied_to_the_branch():
    code = """
        def save(weights):
            for weight in weights:
                if isinstance(weight, Sharded):
                    group = weight.tied_group
                    if group.rank != 0:
                        continue
                    if weight.is_split:
                        group = weight.split_group
                        is_expert = group.is_expert
                    write(weight, is_expert)  # <- warning
        """
    check("stale-loop-variable", code)
