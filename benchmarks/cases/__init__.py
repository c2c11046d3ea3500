"""One module for each family. Each has `contests() -> Iterator[Contest]`."""
