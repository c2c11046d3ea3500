"""Write docs/parity.md. R is needed only if the public functions have changed."""

from tools.parity import page
from tools.parity.surface import recorded_functions

page.PAGE.write_text(page.text(recorded_functions()), "utf-8")
