"""One assignment of a script."""

from dataclasses import dataclass, field
from typing import Any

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
        return list(dict.fromkeys(name for call in self.calls for name in call.corrections))

    def ancestors(self) -> list["Statement"]:
        """The statements that this one depends on, earliest first."""
        found: set[Statement] = set()
        pending = list(self.needs)
        while pending:
            if (earlier := pending.pop()) not in found:
                found.add(earlier)
                pending += earlier.needs
        return sorted(found, key=lambda statement: statement.call.serial)
