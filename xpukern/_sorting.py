"""Sorting and searching."""

__all__: list[str] = []

METHODS: dict[str, object] = {}
