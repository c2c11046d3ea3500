"""The steps, by family."""
