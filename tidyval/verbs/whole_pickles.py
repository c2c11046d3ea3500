"""Pickles that keep rows and records, for work that stays within one run."""

import io
from typing import Any

import cloudpickle

from tidyval.verbs.record import Recorded


class _WholePickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Recorded):
            return object.__reduce_ex__(value, cloudpickle.DEFAULT_PROTOCOL)
        return super().reducer_override(value)


def dumps_whole(value: object) -> bytes:
    file = io.BytesIO()
    _WholePickler(file).dump(value)
    return file.getvalue()
