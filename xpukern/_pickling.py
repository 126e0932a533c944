"""The stored form of arrays."""

METHODS: dict[str, object] = {}
