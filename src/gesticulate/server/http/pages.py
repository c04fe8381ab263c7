"""The studio and what it loads: a fixed list of the package's own files."""

from functools import cache
from pathlib import Path

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import FileResponse

from gesticulate.formats.gltf.building import mannequin_document

_ASSETS = Path(__file__).parents[2] / "assets"
# Not left to the system's table, which on Windows may call a script plain text.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".ogg": "audio/ogg"}


def router() -> APIRouter:
    files = {path.name: path for path in _ASSETS.glob("studio/*.*")}
    files["player.min.js"] = _ASSETS / "viewer/player.min.js"
    files["demo.ogg"] = _ASSETS / "demo/speech.ogg"
    pages = APIRouter(include_in_schema=False)

    @pages.get("/mannequin.glb")
    def mannequin() -> Response:
        return Response(_mannequin(), media_type="model/gltf-binary")

    @pages.get("/")
    @pages.get("/{name}")
    async def file(name: str = "index.html") -> FileResponse:
        if name not in files:
            raise HTTPException(404)
        fresh = {"Cache-Control": "no-cache"}  # the client must be of the server's version
        return FileResponse(files[name], headers=fresh, media_type=_TYPES.get(files[name].suffix))

    return pages


@cache
def _mannequin() -> bytes:
    return mannequin_document().to_glb()
