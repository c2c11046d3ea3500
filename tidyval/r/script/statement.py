"""One assignment of a script."""

from dataclasses import dataclass, field
from typing import Any

from tidyval.core.corrections import SWITCHED_OFF
from tidyval.r.script.parity import spec_in
from tidyval.random.stream import Position
from tidyval.rlang.syntax.nodes import Apply, Node
from tidyval.verbs.record import Call


@dataclass(eq=False)
class Statement:
    """`name <- code`, or else the `obstacle` that keeps R from making this value.

    `calls` are all that the code makes, its own call last. `needs` are the earlier statements that
    it reads. `seeding` puts R's stream where ours stood, and `ends_at` is where it should stand
    afterwards, if that is known. `parities` are the tolerances of its steps and engines and of
    those before it.
    """

    name: str
    value: Any
    calls: list[Call]
    needs: list["Statement"]
    code: Node | None = None
    obstacle: str | None = None
    seeding: list[Apply] = field(default_factory=list)
    ends_at: Position | None = None
    parities: frozenset[str] = frozenset()

    @property
    def call(self) -> Call:
        return self.calls[-1]

    @property
    def draws(self) -> bool:
        return any(call.stream is not None for call in self.calls)

    @property
    def corrections(self) -> list[str]:
        """The corrections that its calls made, and the ties that they met."""
        notes = dict.fromkeys(name for call in self.calls for name in call.corrections)
        return [name for name in notes if not name.startswith(SWITCHED_OFF)]

    @property
    def draws_for_ties(self) -> bool:
        """Whether R may draw here to choose among nearly equal classes, where we draw nothing."""
        if not self.call.name.startswith(("predict", "augment", "last_fit", "train")):
            return False
        specs = (spec_in(each.value) for each in (self, *self.ancestors()))
        return any(s and s.engine in ("nnet", "MASS") and s.mode == "classification" for s in specs)

    def ancestors(self) -> list["Statement"]:
        """The statements that this one depends on, earliest first."""
        found: set[Statement] = set()
        pending = list(self.needs)
        while pending:
            if (earlier := pending.pop()) not in found:
                found.add(earlier)
                pending += earlier.needs
        return sorted(found, key=lambda statement: statement.call.serial)
