"""A glTF file as its JSON and one block of bytes.

Both are edited in place, and only ever added to, so whatever this package does not understand
(materials, compression, extensions) comes out as it went in.
"""

import json
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from gesticulate.errors import GesticulateError

type Json = dict[str, Any]

MAGIC = b"glTF"
_HEADER = struct.Struct("<4sII")
_CHUNK = struct.Struct("<I4s")


@contextmanager
def reporting(path: Path) -> Iterator[None]:
    """Name the file in errors. Its JSON is used as it comes, so any part may be misshapen."""
    try:
        with np.errstate(all="ignore"):  # results are checked for being finite instead
            yield
    except GesticulateError as error:
        raise GesticulateError(f"{path}: {error}") from error
    except KeyError as error:
        raise GesticulateError(f"{path} is not valid glTF: {error} is missing or wrong") from error
    except (ArithmeticError, AttributeError, IndexError, TypeError, ValueError) as error:
        raise GesticulateError(f"{path} is not valid glTF: {error!s:.200}") from error
    except RecursionError as error:
        raise GesticulateError(f"{path} is not valid glTF: its JSON is nested too deep") from error


@dataclass
class Document:
    json: Json = field(
        default_factory=lambda: {"asset": {"version": "2.0", "generator": "gesticulate"}}
    )
    binary: bytearray = field(default_factory=bytearray)
    """The content of buffer 0."""

    @staticmethod
    def parse(data: bytes) -> Document:
        """From a GLB, or from JSON alone."""
        chunks = _chunks(data) if data.startswith(MAGIC) else {b"JSON": data}
        try:
            text = chunks[b"JSON"].rstrip(b"\0") if data[:4] == MAGIC else data
            content = json.loads(text, parse_float=_number)
        except ValueError as error:
            raise GesticulateError(f"it is cut off, or is not glTF ({error})") from error
        if not str(content["asset"]["version"]).startswith("2."):
            raise GesticulateError("only glTF 2 can be read")
        return Document(content, bytearray(chunks.get(b"BIN\0", b"")))

    def copy(self) -> Document:
        return Document(json.loads(json.dumps(self.json)), self.binary.copy())

    def all(self, kind: str) -> list[Json]:
        return self.json.get(kind, [])

    def get(self, kind: str, index: int) -> Json:
        if not 0 <= index < len(self.all(kind)):
            raise ValueError(f"it refers to {kind}[{index}], which is not there")
        return self.json[kind][index]

    def add(self, kind: str, entry: Json) -> int:
        self.json.setdefault(kind, []).append(entry)
        return len(self.json[kind]) - 1

    def extension(self, name: str) -> Json:
        return self.json.get("extensions", {}).get(name, {})

    def append(self, data: bytes) -> Json:
        """Add to the block of bytes. Returns a buffer view of what was added."""
        self.binary += bytes(-len(self.binary) % 4)
        view = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data)}
        self.binary += data
        return view

    def bytes_of(self, view: Json) -> bytearray:
        start, length = view.get("byteOffset", 0), view["byteLength"]
        if view["buffer"] != 0 or not 0 <= start <= start + length <= len(self.binary):
            raise ValueError("a buffer view lies outside the data")
        return self.binary[start : start + length]

    def to_glb(self) -> bytes:
        buffers = [{"byteLength": len(self.binary)}, *self.all("buffers")[1:]]
        content = self.json | {"buffers": buffers}
        text = json.dumps(content, separators=(",", ":"), allow_nan=False).encode()
        text += b" " * (-len(text) % 4)
        padding = bytes(-len(self.binary) % 4)
        parts: list[bytes | bytearray] = [_CHUNK.pack(len(text), b"JSON"), text]
        parts += [_CHUNK.pack(len(self.binary) + len(padding), b"BIN\0"), self.binary, padding]
        return b"".join([_HEADER.pack(MAGIC, 2, _HEADER.size + sum(map(len, parts))), *parts])


def _number(text: str) -> float:
    """glTF lets an index or a count be written as 1.0 or 1e2."""
    value = float(text)
    return int(value) if value.is_integer() and abs(value) < 2**32 else value


def _chunks(data: bytes) -> dict[bytes, bytes]:
    """The first two chunks. Any after them are ones that readers must ignore."""
    if len(data) < _HEADER.size or len(data) < _HEADER.unpack_from(data)[2]:
        raise GesticulateError(f"it is cut off after {len(data):,} bytes")
    if _HEADER.unpack_from(data)[1] != 2:
        raise GesticulateError("only glTF 2 can be read")
    chunks, start = {}, _HEADER.size
    for _ in range(2):
        if start + _CHUNK.size <= len(data):
            length, kind = _CHUNK.unpack_from(data, start)
            start += _CHUNK.size + length
            chunks[kind] = data[start - length : start]
    return chunks
