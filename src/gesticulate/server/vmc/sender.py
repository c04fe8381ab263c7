"""Sending frames as OSC bundles over UDP, each at its time."""

import logging
import math
import socket
import threading
import time
from collections import deque
from dataclasses import dataclass
from itertools import islice
from typing import Self
from urllib.parse import urlsplit

import numpy as np

from gesticulate.arrays import Floats, spans
from gesticulate.body.smplx import FPS
from gesticulate.errors import GesticulateError, needs_extra
from gesticulate.files import PathLike
from gesticulate.motion import Motion
from gesticulate.server.rigs import face_of
from gesticulate.server.vmc.unity_bones import UnityBones

with needs_extra("live"):
    from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
    from pythonosc.osc_message_builder import build_msg

_MESSAGES_A_BUNDLE = 12  # under 1,200 bytes, which no network has to cut up
_FRAMES_AT_ONCE = FPS // 2  # retargeting so many takes little longer than one

_log = logging.getLogger(__name__)


@dataclass
class _Frame:
    number: int
    pose: Floats
    trans: Floats
    expressions: Floats
    bones: Floats | None = None


class VmcSender:
    """Sends frames to `address`, HOST:PORT, each at its time, until it is closed.

    `avatar` is the VRM that the receiver shows. Without it, the bones are those of an adult of
    average build with no rest rotations.
    """

    def __init__(self, address: str, avatar: PathLike | None = None) -> None:
        family, self._address = _resolve(address)
        self._bones = UnityBones(avatar)
        self._face = self._bones.face
        self._socket = socket.socket(family, socket.SOCK_DGRAM)
        self._frames: deque[_Frame] = deque()
        self._zero = 0.0
        """The clock's reading at playback time 0."""
        self._shown, self._closed, self._failing = 0, False, False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._run, name="vmc", daemon=True)
        self._thread.start()

    def play(self, motion: Motion, now: float) -> None:
        """Queue `motion` in place of all from `motion.start` on. `now` is the playback time."""
        if not math.isfinite(now):
            raise GesticulateError(f"the playback time must be a number of seconds, not {now}")
        zero, first = time.monotonic() - now, round(motion.start * FPS)
        face = face_of(motion)
        poses = Motion.from_animation(self._face.posed(motion.animation, face)).poses
        rows = zip(poses, motion.trans, self._face.weights(face), strict=True)
        frames = [_Frame(number, *row) for number, row in enumerate(rows, first)]
        with self._changed:
            if self._closed:
                raise GesticulateError("the VMC sender is closed")
            while self._frames and self._frames[-1].number >= first:
                self._frames.pop()
            # The pose goes back in time only if playback does, as for a new stream.
            self._zero, self._shown = zero, min(self._shown, math.floor(now * FPS))
            self._frames.extend(frame for frame in frames if frame.number >= self._shown)
            self._changed.notify()

    def close(self) -> None:
        """Stop at once. The avatar keeps its last pose."""
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._thread.join()
        self._socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self) -> None:
        while coming := self._next_due():
            bones = zip(self._bones.names, self._bones_of_first(coming).tolist(), strict=True)
            try:
                for datagram in _datagrams(coming[0], dict(bones), self._bones.expressions):
                    self._socket.sendto(datagram, self._address)
                self._failing = False
            except OSError as error:  # the network may come back
                if not self._failing:
                    _log.warning("cannot send VMC to %s: %s", self._address[0], error)
                self._failing = True

    def _bones_of_first(self, frames: list[_Frame]) -> Floats:
        if frames[0].bones is not None:
            return frames[0].bones
        motion = Motion(np.stack([f.pose for f in frames]), np.stack([f.trans for f in frames]))
        made = self._bones.of(motion.animation)
        for frame, bones in zip(frames, made, strict=True):
            frame.bones = bones
        return made[0]

    def _next_due(self) -> list[_Frame]:
        """Wait for a frame's time, and return it with a few after it; none, once closed.

        Of several that are late, it is the last.
        """
        with self._changed:
            while not self._closed:
                now, due = time.monotonic() - self._zero, None
                while self._frames and self._frames[0].number / FPS <= now:
                    due = self._frames.popleft()
                if due:
                    self._shown = due.number
                    return [due, *islice(self._frames, _FRAMES_AT_ONCE - 1)]
                self._changed.wait(self._frames[0].number / FPS - now if self._frames else None)
        return []


def _datagrams(frame: _Frame, bones: dict[str, list[float]], expressions: list[str]) -> list[bytes]:
    weights = zip(expressions, frame.expressions.tolist(), strict=True)
    messages = [
        build_msg("/VMC/Ext/OK", 1),
        build_msg("/VMC/Ext/T", frame.number / FPS),
        build_msg("/VMC/Ext/Root/Pos", ["root", *[0.0] * 6, 1.0]),
        *(build_msg("/VMC/Ext/Bone/Pos", [name, *values]) for name, values in bones.items()),
        *(build_msg("/VMC/Ext/Blend/Val", [name, weight]) for name, weight in weights),
        build_msg("/VMC/Ext/Blend/Apply", []),
    ]
    datagrams = []
    for span in spans(len(messages), _MESSAGES_A_BUNDLE):
        bundle = OscBundleBuilder(IMMEDIATELY)
        for message in messages[span]:
            bundle.add_content(message)
        datagrams.append(bundle.build().dgram)
    return datagrams


def _resolve(address: str) -> tuple[socket.AddressFamily, tuple[object, ...]]:
    try:
        parts = urlsplit(f"//{address.strip()}")
        if not (parts.hostname and parts.port):
            raise ValueError
        found = socket.getaddrinfo(parts.hostname, parts.port, type=socket.SOCK_DGRAM)
    except ValueError:
        raise GesticulateError(
            f"write a VMC address as HOST:PORT, like 127.0.0.1:39539, not {address!r}"
        ) from None
    except OSError as error:
        raise GesticulateError(f"cannot find the VMC receiver {address}: {error}") from error
    # "localhost" may give IPv6 first, and UDP would not tell us that nobody listens there.
    family, *_, place = min(found, key=lambda option: option[0] != socket.AF_INET)
    return family, place
