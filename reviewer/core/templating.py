"""The Jinja environment for everything in `templates/`."""

import jinja2


def template_environment() -> jinja2.Environment:
    """A new environment, so that each user can add filters. HTML is escaped, and an unknown name is an error."""
    return jinja2.Environment(
        loader=jinja2.PackageLoader("reviewer.templates", ""),
        autoescape=jinja2.select_autoescape(("html.j2",), default_for_string=False),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
