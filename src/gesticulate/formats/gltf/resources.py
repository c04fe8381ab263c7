"""Bringing the buffers and images that a glTF file refers to into its document."""

import re
from base64 import b64decode
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

from gesticulate.errors import GesticulateError
from gesticulate.files import check_readable, explained
from gesticulate.formats.gltf.document import Document, Json
from gesticulate.formats.gltf.meshopt import compression_of

_IMAGE_TYPES = {
    b"\x89PNG": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"RIFF": "image/webp",
    b"\xabKTX": "image/ktx2",
    b"ftypavi": "image/avif",
}


def load(path: Path, *, images: bool) -> Document:
    """The file, with all its buffers' bytes in buffer 0, and its images' too if asked."""
    with explained("read", path):
        document = Document.parse(path.read_bytes())
    resources = _Resources(document, path.parent)
    _merge_buffers(document, resources)
    for image in document.all("images") if images else ():
        if "uri" in image:
            view = resources.view(image.pop("uri"))
            image["mimeType"] = _image_type(document.bytes_of(view))
            image["bufferView"] = document.add("bufferViews", dict(view))
    return document


class _Resources:
    def __init__(self, document: Document, folder: Path) -> None:
        self._document, self._folder = document, folder.resolve()
        self._views: dict[Path, Json] = {}

    def view(self, uri: str) -> Json:
        """Where the bytes at `uri` are in the document, which takes in each file once."""
        if uri.startswith("data:"):
            kind, _, text = uri.partition(",")
            data = unquote_to_bytes(text)
            return self._document.append(b64decode(data) if kind.endswith(";base64") else data)
        file = self._locate(uri)
        if file not in self._views:
            check_readable(file)
            self._views[file] = self._document.append(file.read_bytes())
        return self._views[file]

    def _locate(self, uri: str) -> Path:
        name = unquote(uri.strip(" ")).replace("\\", "/")
        # Absolute paths go unresolved: on Windows, resolving one can contact a server.
        if not re.search(r"^/|[:\x00-\x1f]", name):
            file = (self._folder / name).resolve()
            if file.is_relative_to(self._folder):
                return file
        raise GesticulateError(f"it refers to {uri!r:.200}, which is outside its own folder")


def _merge_buffers(document: Document, resources: _Resources) -> None:
    merged: list[Json] = [{}]
    places = {}
    own = {"byteOffset": 0, "byteLength": len(document.binary)}
    for index, buffer in enumerate(document.all("buffers")):
        if "uri" in buffer or (index == 0 and not compression_of(buffer)):
            view = resources.view(buffer["uri"]) if "uri" in buffer else own
            if view["byteLength"] < buffer["byteLength"]:
                raise GesticulateError(f"buffer {index} is cut off")
            places[index] = 0, view["byteOffset"]
        else:  # it has no bytes: it stands for what compressed views unpack to
            places[index] = len(merged), 0
            merged.append(buffer)
    for view in document.all("bufferViews"):
        for part in filter(None, (view, compression_of(view))):
            document.get("buffers", part["buffer"])
            part["buffer"], offset = places[part["buffer"]]
            if offset:
                part["byteOffset"] = part.get("byteOffset", 0) + offset
    document.json["buffers"] = merged


def _image_type(data: bytearray) -> str:
    for signature, mime_type in _IMAGE_TYPES.items():
        if signature in data[:12]:
            return mime_type
    raise GesticulateError("one of its images is not PNG, JPEG, WebP, AVIF or KTX2")
