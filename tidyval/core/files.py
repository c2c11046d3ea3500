"""Writing a file whole or not at all."""

import os
import shutil
from pathlib import Path


def write_whole(path: str | Path, content: bytes) -> None:
    """Replace the file only once all of its new content is on the disk."""
    target = Path(path).resolve()
    partial = target.with_name(f".{target.name}.{os.urandom(4).hex()}")
    try:
        with partial.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
