"""Just enough of CLBlast's C interface to time its matrix product."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import byref, c_size_t, c_uint, c_ulong, c_void_p

import numpy as np

ALL_DEVICES, DEVICE_NAME, COPY_HOST_MEMORY = 0xFFFFFFFF, 0x102B, 1 << 5
ROW_MAJOR, NOT_TRANSPOSED = 101, 111


class CLBlast:
    def __init__(self, device_name: str) -> None:
        self.cl, self.blas = ctypes.CDLL("libOpenCL.so.1"), ctypes.CDLL("libclblast.so.1")
        for name in ("clCreateContext", "clCreateCommandQueue", "clCreateBuffer"):
            getattr(self.cl, name).restype = c_void_p
        device = next(each for each in self._devices() if self._name(each) == device_name)
        self.context = c_void_p(self.cl.clCreateContext(None, 1, byref(device), None, None, None))
        self.queue = c_void_p(self.cl.clCreateCommandQueue(self.context, device, c_ulong(), None))

    def _devices(self) -> Iterator[c_void_p]:
        platforms, devices, count = (c_void_p * 16)(), (c_void_p * 16)(), c_uint()
        self.cl.clGetPlatformIDs(16, platforms, byref(count))
        for platform in platforms[: count.value]:
            kind = c_ulong(ALL_DEVICES)
            if self.cl.clGetDeviceIDs(c_void_p(platform), kind, 16, devices, byref(count)) == 0:
                yield from map(c_void_p, devices[: count.value])

    def _name(self, device: c_void_p) -> str:
        name = ctypes.create_string_buffer(256)
        self.cl.clGetDeviceInfo(device, DEVICE_NAME, c_size_t(256), name, None)
        return name.value.decode()

    @contextmanager
    def product(self, a: np.ndarray, b: np.ndarray) -> Iterator[Callable[[], np.ndarray]]:
        """Yields a function that multiplies two square matrices and returns the first row."""
        n, row = c_size_t(len(a)), np.empty(len(a), a.dtype)
        flags, size, start = c_ulong(COPY_HOST_MEMORY), c_size_t(a.nbytes), c_size_t()
        buffers = [
            c_void_p(self.cl.clCreateBuffer(self.context, flags, size, each.ctypes, None))
            for each in (a, b, np.zeros_like(a))
        ]
        gemm = self.blas.CLBlastSgemm if a.dtype == np.float32 else self.blas.CLBlastDgemm
        scalar = np.ctypeslib.as_ctypes_type(a.dtype)
        left, right, result = ((buffer, start, n) for buffer in buffers)
        layout = (ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED, n, n, n)

        def multiply() -> np.ndarray:
            if status := gemm(
                *layout, scalar(1), *left, *right, scalar(0), *result, byref(self.queue), None
            ):
                raise RuntimeError(f"CLBlast failed with status {status}")
            length = c_size_t(row.nbytes)
            self.cl.clEnqueueReadBuffer(
                self.queue, buffers[2], 1, start, length, row.ctypes, 0, None, None
            )
            return row

        try:
            yield multiply
        finally:
            for buffer in buffers:
                self.cl.clReleaseMemObject(buffer)
