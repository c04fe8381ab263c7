"""A video of a page, drawn frame by frame in a headless browser. It shows any character."""

import shutil
import tempfile
from base64 import b64decode
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from gesticulate.errors import GesticulateError, needs_extra
from gesticulate.formats.html import Page
from gesticulate.formats.video.encoding import write_mp4
from gesticulate.progress import Progress

HEIGHT = 720
_PROGRAMS = "chromium", "chromium-browser", "google-chrome"
_CHANNELS = None, "chrome", "msedge"
"""Playwright's own Chromium, and then the browsers that it finds where they are installed."""
_FLAGS = ["--enable-unsafe-swiftshader", "--disable-gpu-compositing"]  # WebGL without a GPU


def check() -> None:
    with needs_extra("video"):
        import playwright  # noqa: F401


def film(path: Path, page: Page, progress: Progress) -> None:
    """Write an MP4 of all of the page's frames, with its sound."""
    from playwright.sync_api import Error, sync_playwright

    width = HEIGHT * 16 // 9 if "across" in page.stance else HEIGHT
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        replace(page, audio=None).write(file := Path(scratch, "page.html"))
        try:
            with _browser(playwright) as browser:
                tab = browser.new_page(viewport={"width": width, "height": HEIGHT}, offline=True)
                tab.goto(f"{file.as_uri()}#filming", timeout=0)
                pictures = _pictures(tab, page)
                write_mp4(path, pictures, page.frames, page.fps, page.audio, progress)
        except Error as error:
            reason = error.message.partition("\n")[0]
            raise GesticulateError(f"the browser could not draw the video: {reason}") from error


def _browser(playwright: Any) -> Any:
    from playwright.sync_api import Error

    ways = [(found, None) for found in filter(None, map(shutil.which, _PROGRAMS))]
    for program, channel in [*ways, *((None, channel) for channel in _CHANNELS)]:
        try:
            return playwright.chromium.launch(executable_path=program, channel=channel, args=_FLAGS)
        except Error:
            continue
    raise GesticulateError(
        "this video needs Chrome, Edge or Chromium: install one, or run playwright install chromium"
    )


def _pictures(tab: Any, page: Page) -> Iterator[NDArray[np.uint8]]:
    decoder = av.CodecContext.create("mjpeg", "r")
    for frame in range(page.frames):
        url = tab.evaluate("async (at) => (await player.ready).picture(at)", frame / page.fps)
        (picture,) = decoder.decode(av.Packet(b64decode(url.partition(",")[2])))
        yield np.ascontiguousarray(picture.to_ndarray(format="rgba"), np.uint8)
