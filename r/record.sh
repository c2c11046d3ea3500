#!/bin/sh
# Ask R again for every recorded answer, and drop the answers that no test uses.
# Arguments go to pytest: `r/record.sh tests/recipes` records one folder.
set -eu
cd "$(dirname "$0")/.."
exec "${PYTHON:-python}" -m pytest --r-answers=record --r-prune -m "not requires_r" "$@"
