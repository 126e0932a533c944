"""What the doctor runs in child processes: `python -m xpukern._probe TASK [ARGUMENT]`.

The answer is JSON on a line of its own after `MARK`, because drivers print too.
"""

from __future__ import annotations

import ctypes
import json
import sys
from typing import Any

from ._core import DeviceError, OutOfMemoryError, _survey, asarray
from ._settings import config

MARK = "xpukern probe: "


def survey() -> dict[str, Any]:
    return _survey()


def load_library(name: str) -> dict[str, Any]:
    try:
        library = ctypes.CDLL(name)
    except OSError as error:
        return {"failure": str(error)}
    is_driver = hasattr(library, "clGetExtensionFunctionAddress")
    return {} if is_driver else {"failure": "it loads, but is not an OpenCL driver"}


def run_kernel(device: str) -> dict[str, Any]:
    values = range(100)
    try:
        with config(device=device, cache_dir=None):
            result = (asarray(values, "float32") * 3 + 1).tolist()
    except (DeviceError, OutOfMemoryError) as error:
        return {"failure": str(error).splitlines()[0]}
    is_right = result == [value * 3 + 1 for value in values]
    return {} if is_right else {"failure": "a small kernel gave a wrong result"}


def main(task: str, *arguments: str) -> None:
    print(f"\n{MARK}{json.dumps(globals()[task](*arguments))}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
