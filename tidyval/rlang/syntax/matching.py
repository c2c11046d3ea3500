"""R's matching of a call's arguments to a function's parameters."""

from collections.abc import Sequence


def match_arguments(
    labels: Sequence[str | None],
    positional: Sequence[str],
    keywords: Sequence[str] = (),
    partial: bool = True,
) -> dict[int, str]:
    """The parameter of each argument that has one, by the argument's place.

    R makes three passes: exact names, unique beginnings of names, and positions.
    """
    owners: dict[int, str] = {}
    for exact in (True, False) if partial else (True,):
        for at, label in enumerate(labels):
            if label is None or at in owners:
                continue
            free = [p for p in (*positional, *keywords) if p not in owners.values()]
            found = [p for p in free if p == label or (not exact and p.startswith(label))]
            if len(found) == 1:
                owners[at] = found[0]
    unnamed = (at for at, label in enumerate(labels) if label is None)
    left = [p for p in positional if p not in owners.values()]
    return dict(sorted((owners | dict(zip(unnamed, left, strict=False))).items()))
