"""Every family of rules, each of which registers itself when it is imported."""

from tidyval.translator.families import (  # noqa: F401
    base,
    caret,
    classic,
    control,
    dplyr_columns,
    files,
    ggplot,
    graphics,
    infer,
    older,
    operators,
    plot_chains,
    row_names,
    session,
    tibble,
)
