"""A base for each class that has verbs, such as `RecipeVerbs`.

To a type checker or an editor it lists them, from `method_lists.pyi`. At run time it is empty:
`@verb` attaches each function to the class itself.
"""

from functools import cache
from typing import TYPE_CHECKING

from tidyval.verbs.record import Recorded

if TYPE_CHECKING:
    from tidyval.verbs.method_lists import *  # noqa: F403
else:

    @cache
    def __getattr__(name: str) -> type:
        if not name.endswith("Verbs"):
            raise AttributeError(name)
        return type(name, (Recorded,), {"__module__": __name__})
