"""NumPy-style arrays on any OpenCL device, with real float64 even where the hardware has none."""

import math as _math
import types as _types
import typing as _typing

import numpy as _np

from . import _dispatch, _dtypes, _methods
from ._assembly import *
from ._closeness import *
from ._composite import *
from ._core import *
from ._creation import *
from ._display import *
from ._dlpack import *
from ._dtypes import *
from ._elementwise import *
from ._fallback import *
from ._flat_indices import *
from ._histograms import *
from ._indexing import *
from ._manipulation import *
from ._namespace import *
from ._nan_reductions import *
from ._padding import *
from ._pickling import *
from ._products import *
from ._profile import *
from ._quantiles import *
from ._reductions import *
from ._scans import *
from ._sets import *
from ._settings import *
from ._sorting import *
from ._statistics import *
from ._ufunc_methods import *

if _typing.TYPE_CHECKING:
    from . import fft as fft
    from . import linalg as linalg
    from . import random as random
    from . import testing as testing

__version__ = "0.2.0"

e, inf, nan, newaxis, pi = _math.e, _math.inf, _math.nan, None, _math.pi

amin, amax, around, transpose = min, max, round, permute_dims
true_divide, mod, bitwise_not = divide, remainder, invert

bool = bool_ = _np.dtype("bool")
int8, int16, int32, int64 = map(_np.dtype, ("int8", "int16", "int32", "int64"))
uint8, uint16, uint32, uint64 = map(_np.dtype, ("uint8", "uint16", "uint32", "uint64"))
float16, float32, float64 = map(_np.dtype, ("float16", "float32", "float64"))
complex64, complex128 = map(_np.dtype, ("complex64", "complex128"))

_public = [
    name
    for name, value in list(globals().items())
    if not name.startswith("_") and not isinstance(value, _types.ModuleType)
]
_methods.add_methods()
_dispatch.register(globals(), _public)


def __getattr__(name: str) -> _typing.Any:
    """Loads what is optional or slow to import on first use."""
    from importlib import import_module

    if name in ("distributed", "fft", "linalg", "random", "sparse", "testing"):
        return import_module(f".{name}", __name__)
    if name == "bfloat16":
        return _dtypes.bfloat16(AttributeError)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
