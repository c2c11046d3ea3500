"""The Griffe extension that turns the examples and lists of a docstring into Markdown."""

import re
from typing import Any

import griffe

_EXAMPLE = re.compile(r"^>>> .*(?:\n.+)*", re.MULTILINE)
_LIST_AFTER_ITS_LEAD = re.compile(r":\n(?=- )")


class AsMarkdown(griffe.Extension):
    def on_instance(self, *, obj: griffe.Object, **_: Any) -> None:
        if obj.docstring:
            text = _EXAMPLE.sub(r"```pycon\n\g<0>\n```", obj.docstring.value)
            obj.docstring.value = _LIST_AFTER_ITS_LEAD.sub(":\n\n", text).replace("<BLANKLINE>", "")
