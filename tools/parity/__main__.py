"""Write docs/parity.md. R is needed only if the public functions have changed."""

from tidyval.r.wire import from_wire, to_wire
from tidyval.testing.recordings import Recording
from tools.parity import page
from tools.parity.surface import ROOT, functions

recording = Recording(ROOT / "tests" / "test_parity_page.py", "missing")
found = functions(
    lambda code, **values: from_wire(recording.answer(code, to_wire(values, "R")).value)
)
recording.save(prune=True)
page.PAGE.write_text(page.text(found), "utf-8")
