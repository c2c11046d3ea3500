"""`python -m tidyval` is the `tidyval` command."""

from tidyval.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
