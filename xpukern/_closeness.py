"""Comparing whole arrays."""

__all__: list[str] = []
