"""Averages, covariance and differences."""

__all__: list[str] = []
