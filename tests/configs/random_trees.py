"""Random config trees. Few names and few values make layers collide often."""

import posixpath

# OmegaConf refuses to merge a list with a mapping, so a key's name fixes which it may hold.
_SCALARS = ("1", "1", "1", "1.0", "true", "1e-4", "0.0001", "null", "???", "'1'", "${shared.a}")
_LISTS = ("[]", "[1, 2]", "[1, 2]", "\n{indent}- 1\n{indent}# why\n{indent}- 2", "null")
_PACKAGES = ("_global_", "_global_", "model", "x", "x.y")


def _body(random, indent="", markers=False):
    lines = []
    for key in random.sample(("a", "b", "items", "x", "y", "model"), random.randint(1, 4)):
        if key in "ab":
            lines.append(f"{indent}{key}: {random.choice(_SCALARS)}")
        elif key == "items":
            lines.append(f"{indent}{key}: {random.choice(_LISTS).replace('{indent}', indent)}")
        elif len(indent) >= 4 or random.random() < 0.2:
            lines.append(f"{indent}{key}: {random.choice(('{}', '{a: 1}', '{a: 1, b: 1}', 'null', '${shared}'))}")
        else:
            marker = ["  _override_: true"] * (markers and random.random() < 0.2)
            lines += [f"{indent}{key}:", *marker, *_body(random, f"{indent}  ")]
    return lines


def _file(random, entries=(), header=None, markers=False):
    lines = [f"# @package {header}"] * bool(header) + ["defaults:"] * bool(entries)
    lines += [f"  - {entry}" for entry in entries]
    if random.random() < 0.2:
        lines += ["shared: &shared", "  a: 1", "  b: 2", "merged:", "  <<: *shared", f"  a: {random.choice('12')}"]
    return "\n".join([*lines, *_body(random, markers=markers), ""])


def _with_self(random, entries):
    if entries and random.random() < 0.7:
        entries.insert(random.choice((0, len(entries), random.randint(0, len(entries)))), "_self_")
    return entries


def _some(random, *entries):
    return [entry for entry in entries if random.random() < 0.4]


def hydra_tree(random):
    """Files under conf/, with `train` as the primary config."""
    files = {f"{name}.yaml": _file(random) for name in ("base", "model/common", "model/head/p", "model/head/q")}
    files |= {f"{name}.yaml": _file(random) for name in ("util/extra", "util/more", "pair/p", "pair/q")}
    for group in ("model", "data"):
        for option in "pq":
            entries = _some(random, random.choice(("/util/extra", "/util/extra@_here_", "/util/extra@x", "/base")))
            entries += _some(random, "common", random.choice(("head: p", "head@y: q"))) * (group == "model")
            header = random.choice(_PACKAGES) if random.random() < 0.3 else None
            files[f"{group}/{option}.yaml"] = _file(random, _with_self(random, entries), header)
    for option in "pq":
        overrides = _some(random, f"override /model: {random.choice('pq')}")
        files[f"experiment/{option}.yaml"] = _file(random, _some(random, "/base") + overrides, "_global_")
    entries = [random.choice(("model: p", "model: q.yaml", "model: ???", "model: null"))]
    entries += _some(random, "base", "optional local: none", "util: [extra, more]", "pair: p")
    entries += [random.choice(("data: p", "data@_global_: q", "data@x.y: p", "/data: q"))]
    random.shuffle(entries)
    entries = _with_self(random, [*entries, random.choice(("experiment: null", "experiment: p"))])
    files["train.yaml"] = _file(random, entries)
    files["quick.yaml"] = _file(random, _with_self(random, ["train"]) + _some(random, "override model: q"))
    return {f"conf/{path}": text for path, text in files.items()}


def path_tree(random):
    """Files in which each may name earlier ones as its parents."""
    files = {}
    for number in range(6):
        path = random.choice(("", "recipes/", "recipes/llm/")) + f"c{number}.yaml"
        parents = random.sample(list(files), min(len(files), random.choice((0, 1, 1, 2, 3))))
        names = [posixpath.relpath(parent, posixpath.dirname(path) or ".") for parent in parents]
        text = _file(random, names, markers=True)
        files[path] = text.replace("defaults:\n  -", "defaults:") if len(names) == 1 else text
    return files
