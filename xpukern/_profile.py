"""Device times per kernel."""

__all__: list[str] = []
