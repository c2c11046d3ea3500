"""Every family of rules, each of which registers itself when it is imported."""

from tidyval.translator import own_calls  # noqa: F401
from tidyval.translator.families import (  # noqa: F401
    add_ons,
    base,
    base_frames,
    caret,
    classic,
    classic_results,
    control,
    dplyr_columns,
    files,
    ggplot,
    graphics,
    objects,
    older,
    operators,
    plain,
    plot_chains,
    quoting,
    row_names,
    session,
    spellings,
    tibble,
)
