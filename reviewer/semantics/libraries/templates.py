"""Calls that fill in a string's `{fields}`, or hand the string on as it is."""

FILL_THEIR_RECEIVER = frozenset({"format", "format_map", "replace", "substitute", "safe_substitute"})
"""Methods of a template."""

SEARCH_FOR_THEIR_ARGUMENT = frozenset(
    {
        *("replace", "split", "rsplit", "partition", "rpartition", "count", "find", "index", "startswith", "endswith"),
        *("sub", "search", "findall", "assertIn", "assertNotIn"),
    }
)
"""Given a lone field, these look for it in a template."""

TAKE_A_TEMPLATE = frozenset(
    {
        *("Template", "Formatter", "vformat", "gettext", "ngettext", "gettext_lazy", "_"),
        *("ModelCheckpoint", "TensorBoardLogger", "PromptTemplate", "ChatPromptTemplate", "from_template"),
        *("from_messages", "add_api_route", "add_route", "add_get", "add_post", "Route", "Mount", "URITemplate"),
        *("StrMethodFormatter", "TextColumn", "TemplateProcessing", "xticks_format", "set_major_formatter"),
    }
)
"""By the last part of the callee's name, since these come from many modules and are often methods."""

TEMPLATE_KEYWORDS = frozenset({"bar_format", "format", "fmt", "template", "hypothesis_template"})
"""Parameters that take a template, as in tqdm, loguru, logging and transformers."""

TEXT_KEYWORDS = frozenset({"desc", "description", "help", "msg", "message", "reason", "detail", "label", "title"})
"""Parameters whose text is shown as it is, as in tqdm, argparse, pytest, FastAPI and matplotlib."""

HAND_ON_THEIR_TEXT = frozenset(
    {"str", "os.path.join", "os.path.expanduser", "pathlib.Path", "textwrap.dedent", "inspect.cleandoc"}
)
"""The result still has the fields of each argument."""

SHOW_THEIR_RESULT = frozenset({"__repr__", "__str__", "extra_repr"})
"""Methods whose result is shown as it is."""
