import json

from reviewer.semantics.classes.setters import SETTERS
from reviewer.semantics.glances import _ASSIGNED
from reviewer.semantics.schemas.mentions import MENTIONS
from reviewer.syntax.python.parsing import parse_python
from reviewer.syntax.source import Source

SETTING = b"""
config.plain = config.typed = 1
config.added += 1
(config.first, config.second) = pair
for config.looped in items: ...
config["keyed"] = 1
vars(config)["spaced"] = 1
setattr(config, "named", 1)
config.setdefault("defaulted", 1)
OmegaConf.update(config, "outer.inner", 1)
layer.register_buffer(name="buffered", tensor=zeros)
def patched(self):
    self.grafted = config.only_read
"""


def test_glance_has_every_name_that_a_full_reading_finds_set():
    file, glanced = parse_python(Source(SETTING)), _ASSIGNED.extract(Source(SETTING))
    read = MENTIONS.extract(file).roles["assigned"] | {one.pattern for one in SETTERS.extract(file).setters}
    assert len(read) == 13
    assert read <= glanced
    assert "only_read" not in glanced


def test_what_a_method_sets_on_itself_is_left_out():
    assert "size" not in _ASSIGNED.extract(Source(b"class Batch:\n    def fill(self):\n        self.size = 1"))


def test_a_notebook_is_glanced_at_through_its_cells():
    cell = {"cell_type": "code", "source": ["%time\n", "config.size = config.width"]}
    assert _ASSIGNED.extract(Source(json.dumps({"nbformat": 4, "cells": [cell]}).encode(), "a.ipynb")) == {"size"}


def test_file_that_the_interpreter_cannot_parse_may_set_anything():
    assert _ASSIGNED.extract(Source(b"config.size = (")) is None
