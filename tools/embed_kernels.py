"""Turns kernels/ into a C file, at build time. docs/architecture.md describes the notation."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

DTYPE_SETS = {"signed", "unsigned", "integer", "half", "float", "complex", "real", "carrier"}
ATTRIBUTE = re.compile(r"__attribute__\(\(.*?\)\)+")
NAME_PATTERNS = [
    re.compile(r"#define\s+(\w+)"),
    re.compile(r"typedef\b.*?(\w+)\s*;\s*$", re.DOTALL),
    re.compile(r"[^(\[=]*?(\w+)\s*[(\[=]"),
]


@dataclass
class Definition:
    name: str
    text: str
    conditions: str


def dtype_mask(names: str) -> str:
    return " | ".join(
        f"XK_SET_{name.upper()}" if name in DTYPE_SETS else f"1 << XK_{name.upper()}"
        for name in names.split(",")
    )


def parse_section(line: str) -> str:
    """The last four members of an XkDefinition, from a `//@` line."""
    dtypes = {"T": "XK_SET_ANY", "S": "XK_SET_ANY"}
    words = line.split()[1:]
    required, forbidden = ["0"], ["0" if {"lanewise", "vector"} & set(words) else "XK_IF_VECTOR"]
    for word in words:
        if "=" in word:
            dtypes[word[0]] = dtype_mask(word[2:])
        elif word != "lanewise":
            (forbidden if word[0] == "!" else required).append(f"XK_IF_{word.lstrip('!').upper()}")
    return ", ".join([dtypes["T"], dtypes["S"], " | ".join(required), " | ".join(forbidden)])


def without_comment(line: str) -> str:
    return re.sub(r"(^|\s)//.*", "", line).rstrip()


def defined_name(text: str) -> str:
    for pattern in NAME_PATTERNS:
        if match := pattern.match(ATTRIBUTE.sub("", text)):
            return match[1]
    raise ValueError(f"cannot tell what this defines:\n{text}")


def read_definitions(path: Path) -> Iterator[Definition]:
    conditions, text = parse_section("//@"), ""
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("//@"):
            conditions = parse_section(line)
        if not (code := without_comment(line)):
            continue
        text += code + "\n"
        ends = not code.endswith("\\") if text.startswith("#") else code.endswith((";", "}"))
        if ends and text.count("{") == text.count("}"):
            yield Definition(defined_name(text), text, conditions)
            text = ""
    if text:
        raise ValueError(f"{path} ends inside a definition")


def c_string(text: str) -> str:
    return "\n".join(json.dumps(line) for line in text.splitlines(keepends=True))


def embed(kernels: Path) -> str:
    parts = ['#include "ops/library.h"']
    definitions: list[Definition] = []
    for path in sorted(kernels.glob("*/*.cl")):
        if path.parent.name == "families":
            lines = path.read_text(encoding="utf-8").splitlines()
            text = "".join(f"{code}\n" for line in lines if (code := without_comment(line)))
            parts.append(f"const char xk_{path.stem}_cl[] =\n{c_string(text)};")
        else:
            definitions += read_definitions(path)
    parts.append("const XkDefinition xk_definitions[] = {")
    parts += [
        f'{{"{each.name}",\n{c_string(each.text)},\n{each.conditions}}},'
        for each in sorted(definitions, key=lambda each: each.name)
    ]
    parts.append(f"}};\nconst int xk_definition_count = {len(definitions)};\n")
    return "\n".join(parts)
