"""Calls that only ask for help, open a window or dress a report, and so are dropped."""

import re

from tidyval.translator.calls import PATTERNS, Call, rule
from tidyval.translator.code import NOTHING, Code
from tidyval.translator.translator import Translator

_DRESSING = """? ?? help vignette browseVignettes x11 X11 windows quartz dev.new read_chunk
update_geom_defaults windowsFonts thematic_on thematic_rmd thematic::thematic_on
thematic::thematic_rmd write_bib"""
_SLIDES = re.compile(r"style_(mono|duo|xaringan|extra|solarized)\w*|use_(panelset|tile_view)")
_EXTRAS = """logo panelset tile_view extra_styles fit_screen tachyons webcam clipboard scribble
search xaringan_extra share_again animate_css progress_bar broadcast editable freezeframe"""


@rule(*_DRESSING.split(), *(f"xaringanExtra::use_{name}" for name in _EXTRAS.split()))
def _dropped(t: Translator, call: Call) -> Code:
    return NOTHING


PATTERNS[_SLIDES] = _dropped
