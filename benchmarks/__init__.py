"""tidyval beside R and scikit-learn, in one run: `python -m benchmarks`."""

import os

# Nothing is to start in the background of a timing. The contests of those things switch them on.
os.environ["TIDYVAL_COMPILE"], os.environ["TIDYVAL_PROCESSES"] = "wait", "never"
