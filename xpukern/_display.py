"""Arrays and devices as text and as HTML."""

import numpy as np

from ._core import Array

__all__: list[str] = []


def _repr(self: Array) -> str:
    host = np.asarray(self)
    elements = np.array2string(host, separator=", ", prefix="Array(", suffix=",")
    hides_shape = host.size > np.get_printoptions()["threshold"] or (
        not host.size and host.ndim > 1
    )
    shape = f", shape={self.shape}" if hides_shape else ""
    return f"Array({elements}{shape}, dtype={self.dtype}, device='{self.device}')"


METHODS = {"__repr__": _repr, "__str__": lambda self: str(np.asarray(self))}
