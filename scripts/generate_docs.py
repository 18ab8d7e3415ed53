"""Write the rule reference, the table of settings and their JSON Schema from the code. `--check` only compares."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec import inspect

from reviewer.engine.catalogue import built_in_rules
from reviewer.engine.manual import manual_page, summary
from reviewer.settings.schema import Settings

ROOT = Path(__file__).parents[1]
TABLE_MARK = "<!-- `make docs` writes the table below from the code. -->\n"


def rule_reference() -> str:
    rules = built_in_rules()
    return "\n".join(
        [
            "# Rules\n",
            "<!-- `make docs` writes this page from the rules' docstrings and examples. -->\n",
            "`reviewer rules ID` prints the same pages. A rule may report a doubtful or lesser case below its level.\n",
            "| Rule | Level | What is wrong |",
            "| -- | -- | -- |",
            *(f"| [{rule.id}](#{rule.id}) | {rule.severity} | {cell(summary(rule))} |" for rule in rules),
            "",
            *map(manual_page, rules),
        ]
    )


def settings_page() -> str:
    prose = (ROOT / "docs/settings.md").read_text().partition(TABLE_MARK)[0]
    rows = setting_rows(inspect.type_info(Settings), "")
    return "\n".join([prose + TABLE_MARK, "| Key | Default | Meaning |", "| -- | -- | -- |", *rows, ""])


def setting_rows(table: inspect.Type, prefix: str) -> Iterator[str]:
    assert isinstance(table, inspect.StructType)
    for field in table.fields:
        key, kind, meaning = prefix + field.encode_name, field.type, ""
        if isinstance(kind, inspect.Metadata):
            kind, meaning = kind.type, (kind.extra_json_schema or {}).get("description", "")
        match kind:
            case inspect.StructType():
                yield from setting_rows(kind, f"{key}.")
            case inspect.DictType(value_type=inspect.StructType() as inner):
                yield from setting_rows(inner, f"{key}.NAME.")
            case inspect.VarTupleType(item_type=inspect.StructType() as inner):
                yield from setting_rows(inner, f"{key}[].")
            case _:
                choices = (
                    f" One of {', '.join(map(str, kind.values))}." if isinstance(kind, inspect.LiteralType) else ""
                )
                yield f"| `{key}` | {default_of(field)} | {cell(meaning + choices)} |"


def default_of(field: inspect.Field) -> str:
    if field.required:
        return "required"
    value = field.default_factory() if field.default is msgspec.NODEFAULT else field.default
    return "" if value in ("", (), {}, None) else f"`{cell(json.dumps(value))}`"


def cell(text: str) -> str:
    return re.sub(r"\s+", " ", text).replace("|", "\\|")


def settings_schema() -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(Settings)}
    return json.dumps(schema, indent=2) + "\n"


def main() -> int:
    pages = {
        "docs/rules.md": rule_reference(),
        "docs/settings.md": settings_page(),
        "docs/settings.schema.json": settings_schema(),
    }
    stale = [name for name, text in pages.items() if not (ROOT / name).exists() or (ROOT / name).read_text() != text]
    if "--check" in sys.argv[1:]:
        print(*(f"{name} is out of date; run `make docs`" for name in stale), sep="\n")
        return int(bool(stale))
    for name in stale:
        (ROOT / name).write_text(pages[name])
    return 0


if __name__ == "__main__":
    sys.exit(main())
