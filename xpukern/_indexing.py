"""Functions that pick elements by position."""

__all__: list[str] = []

METHODS: dict[str, object] = {}
