"""xpukern and its peers behind one small interface."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

import xpukern as xk


@dataclass
class Library:
    name: str
    xp: Any
    upload: Callable[[np.ndarray], Any]
    download: Callable[[Any], np.ndarray]
    force: Callable[..., Any]
    cast: Callable[[Any, str], Any] = lambda x, dtype: x.astype(dtype)
    release: Callable[[], Any] = lambda: None
    # An operator-by-operator peer; only these set the ratio.
    is_eager_peer: bool = True
    compile: Callable[[Callable[..., Any]], Callable[..., Any]] | None = None


def xpukern() -> Library:
    return Library(
        "xpukern",
        xk,
        xk.asarray,
        np.asarray,
        xk.synchronize,
        release=xk.empty_cache,
        is_eager_peer=False,
    )


def numpy() -> Library:
    return Library("NumPy", np, np.array, np.asarray, lambda *_: None)


def numexpr() -> Library:
    import numexpr

    library = numpy()
    library.name, library.xp, library.is_eager_peer = "numexpr", numexpr, False
    return library


def cupy() -> Library:
    import cupy

    wait = cupy.cuda.Stream.null.synchronize
    release = cupy.get_default_memory_pool().free_all_blocks
    return Library("CuPy", cupy, cupy.asarray, cupy.asnumpy, lambda *_: wait(), release=release)


def torch() -> Library:
    import torch

    return Library(
        "PyTorch",
        torch,
        lambda host: torch.from_numpy(host).cuda(),
        lambda x: x.cpu().numpy(),
        lambda *_: torch.cuda.synchronize(),
        cast=lambda x, dtype: x.to(getattr(torch, dtype)),
        release=torch.cuda.empty_cache,
    )


def torch_compile() -> Library:
    library = torch()
    library.name, library.is_eager_peer = "torch.compile", False
    library.compile = lambda function: library.xp.compile(function, dynamic=False)
    return library
