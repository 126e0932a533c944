"""Compiled kernels on disk. Whatever goes wrong here costs only a compilation.

An entry is named by the SHA-256 of its key (platform, device, driver, options and source) and
holds a SHA-256 of its name and binary, followed by the binary.
"""

from __future__ import annotations

import hashlib
import os
import stat
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

MAX_BYTES = 256 << 20
_CHECKSUM_BYTES = 32


def _entry(folder: str, key: bytes) -> Path:
    return Path(folder, "kernels", f"{hashlib.sha256(key).hexdigest()}.xpukern")


def _checksum(entry: Path, binary: bytes) -> bytes:
    return hashlib.sha256(entry.name.encode() + binary).digest()


def _is_private(status: os.stat_result) -> bool:
    """A CPU runtime runs these binaries as host code, so nobody else may have written them."""
    # Windows keeps permissions in lists that `stat` does not show.
    if sys.platform == "win32":
        return True
    return status.st_uid == os.geteuid() and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)


def load(folder: str, key: bytes) -> bytes | None:
    entry = _entry(folder, key)
    with suppress(OSError), entry.open("rb") as file:
        content = file.read() if _is_private(os.fstat(file.fileno())) else b""
        binary = content[_CHECKSUM_BYTES:]
        if content[:_CHECKSUM_BYTES] == _checksum(entry, binary):
            with suppress(OSError):
                os.utime(entry)
            return binary
    return None


def store(folder: str, key: bytes, binary: bytes) -> None:
    entry = _entry(folder, key)
    with suppress(OSError):
        entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A leftover of a killed process has the suffix too, so it is evicted in its turn.
        descriptor, name = tempfile.mkstemp(entry.suffix, dir=entry.parent)
        with os.fdopen(descriptor, "wb") as file:
            file.write(_checksum(entry, binary) + binary)
        os.replace(name, entry)
        _evict(entry.parent)


def _evict(folder: Path) -> None:
    """Removes the least recently used entries that do not fit."""
    entries = []
    for entry in os.scandir(folder):
        with suppress(FileNotFoundError):
            if entry.name.endswith(".xpukern"):
                entries.append((entry.stat().st_mtime_ns, entry.stat().st_size, entry.path))
    total = 0
    for _, size, path in sorted(entries, reverse=True):
        total += size
        if total > MAX_BYTES:
            Path(path).unlink(missing_ok=True)
