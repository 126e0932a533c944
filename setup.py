"""Builds the C extension, with kernels/ embedded. The rest is in pyproject.toml."""

import runpy
import sys
from pathlib import Path

import numpy
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


def files(*patterns: str) -> list[str]:
    return sorted(path.as_posix() for pattern in patterns for path in Path().glob(pattern))


class BuildWithKernels(build_ext):
    def build_extension(self, ext: Extension) -> None:
        embedded = Path(self.build_temp, "embedded_kernels.c")
        text = runpy.run_path("tools/embed_kernels.py")["embed"](Path("kernels"))
        if not embedded.exists() or embedded.read_text() != text:
            embedded.parent.mkdir(parents=True, exist_ok=True)
            embedded.write_text(text)
        ext.sources = [*files("src/*/*.c"), str(embedded)]
        if self.compiler.compiler_type == "msvc":
            ext.extra_compile_args = ["/std:c11", "/experimental:c11atomics", "/O2"]
        else:
            ext.extra_compile_args = ["-std=c11", "-O2", "-g0", "-fvisibility=hidden"]
            ext.libraries = [] if sys.platform == "win32" else ["dl", "m", "pthread"]
        super().build_extension(ext)


setup(
    cmdclass={"build_ext": BuildWithKernels},
    ext_modules=[
        Extension(
            "xpukern._core",
            sources=files("src/*/*.c"),
            depends=files("src/*/*.h"),
            include_dirs=["src", numpy.get_include()],
        )
    ],
)
