"""Clusterings: the partition or the tree that was found, and the labels of rows."""

from collections.abc import Iterator

import polars as pl

from tidyval.clusters.engines import HierarchyFit, KMeansFit
from tidyval.r.check.probes import RESHAPES, Probe, engine_probes
from tidyval.r.script.statement import Statement

_LABELS = (".cluster", ".pred_cluster")


@engine_probes.register
def _partition(fit: KMeansFit, x: str) -> Iterator[Probe]:
    found = fit.found
    yield Probe("fit", "clusters", found.cluster + 1, f"unname({x}$cluster)")
    yield Probe("fit", "centres", found.centers, f"{x}$centers")
    yield Probe("fit", "sums of squares", found.within, f"{x}$withinss")


@engine_probes.register
def _tree(fit: HierarchyFit, x: str) -> Iterator[Probe]:
    yield Probe("fit", "merges", fit.tree.merge, f"{x}$merge")
    yield Probe("fit", "heights", fit.tree.height, f"{x}$height")


def _with_plain_labels(
    frame: pl.DataFrame, code: str, statement: Statement
) -> tuple[pl.DataFrame, str]:
    """R's labels have other levels, and another place among the columns."""
    name = next((name for name in _LABELS if isinstance(frame.schema.get(name), pl.Enum)), None)
    if name is None:
        return frame, code
    plain = f"dplyr::mutate({code}, {name} = as.character({name}))"
    code = f"dplyr::relocate({plain}, {name})" if frame.columns[0] == name else plain
    return frame.cast({name: pl.String}), code


RESHAPES.append(_with_plain_labels)
