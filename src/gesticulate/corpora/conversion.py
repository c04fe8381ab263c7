"""One recording to one take's folder. Each file is written whole, and only if it is missing."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from gesticulate import formats
from gesticulate.arrays import Floats
from gesticulate.audio.prosody import RATE
from gesticulate.audio.source import Audio
from gesticulate.audio.wav import samples_to_int16
from gesticulate.body.smplx import FPS
from gesticulate.conditions.analysis import Analysis
from gesticulate.conditions.features import Features
from gesticulate.corpora.prepared import AUDIO, MOTION, WORDS, mapped, store
from gesticulate.corpora.recording import Recording
from gesticulate.errors import GesticulateError
from gesticulate.files import explained, whole
from gesticulate.formats.bvh.reading import load as load_bvh
from gesticulate.motion import Motion
from gesticulate.words import Word
from gesticulate.words.timing import timed_transcript
from gesticulate.words.transcripts import TIMED

MAX_GAP_SECONDS = 3
MIN_FRAMES = 3
_SOURCE = "source.json"


class Unusable(GesticulateError):
    """A fault of one recording, which is no reason to stop."""


@dataclass(frozen=True)
class Conversion:
    recording: Recording
    folder: Path

    def convert(self) -> int:
        """Store the motion and the audio at one length, and return it in frames."""
        stamp = self._stamp()
        if frames := self._converted(stamp):
            return frames
        try:
            motion, samples, frames = trimmed(self.recording)
        except GesticulateError as error:
            raise Unusable(error) from error
        with whole(self.folder) as draft:
            draft.mkdir()
            if motion is not None:
                # With `model`, it reads back as SMPL-X just as it is.
                np.savez(draft / MOTION, poses=motion.poses, trans=motion.trans, model="smplx2020")
            if samples is not None:
                store(draft / AUDIO, samples_to_int16(samples))
            (draft / _SOURCE).write_text(json.dumps({"files": stamp, "frames": frames}), "utf-8")
            if self.folder.exists():
                self.folder.rename(draft.with_name("outdated"))
        return frames

    def transcribe(self, needs_words: bool, device: str) -> str | None:
        """Store the words, if at hand or needed. Returns what is wrong with the transcript."""
        transcript, problem, words = self.recording.transcript, None, None
        if not self.recording.audio or (self.folder / WORDS).exists():
            return None
        if transcript and (needs_words or transcript.suffix.lower() in TIMED):
            try:
                audio = Audio.open(self.recording.audio)
                words = timed_transcript(audio, transcript, device=device).words
            except GesticulateError as error:
                problem = str(error)
        if words is None and needs_words:
            words = timed_transcript(self._audio(), device=device).words
        if words is not None:
            seconds = len(mapped(self.folder / AUDIO)) / RATE
            kept = [
                (text, start, min(end, seconds)) for text, start, end in words if start < seconds
            ]
            with whole(self.folder / WORDS) as draft:
                draft.write_text(json.dumps(kept), "utf-8")
        return problem

    def add_features(self, features: Features, device: str) -> None:
        missing = {role for role, name in features.names.items() if not self.has(name)}
        computed: dict[str, Floats] = {}
        if "channels" in missing:
            computed |= features.of_motion(Motion.load(self.folder / MOTION).animation)
        if missing - computed.keys():
            computed |= features.of_sound(Analysis(self._audio(), self._words, device), missing)
        for role in missing:
            with whole(self.folder / f"{features.names[role]}.npy") as draft:
                store(draft, computed[role].astype(np.float32, copy=False))

    def has(self, feature: str) -> bool:
        """Whether the feature is stored, or does not apply to this take."""
        source = self.recording.motion if feature.startswith("channels") else self.recording.audio
        return not source or (self.folder / f"{feature}.npy").exists()

    def _words(self) -> list[Word]:
        with explained("read", self.folder / WORDS):
            return [Word(*word) for word in json.loads((self.folder / WORDS).read_bytes())]

    def _audio(self) -> Audio:
        return Audio.open((mapped(self.folder / AUDIO), RATE))

    def _stamp(self) -> list[str]:
        """Changes when any of the recording's files does."""
        files = filter(
            None, (self.recording.motion, self.recording.audio, self.recording.transcript)
        )
        return [
            f"{path.name} {path.stat().st_size} {path.stat().st_mtime_ns}"
            for path in files
            if path.exists()
        ]

    def _converted(self, stamp: list[str]) -> int:
        try:
            source = json.loads((self.folder / _SOURCE).read_bytes())
        except OSError, ValueError:
            return 0
        return source["frames"] if source["files"] == stamp else 0


def trimmed(recording: Recording) -> tuple[Motion | None, Floats | None, int]:
    """Its motion and its samples at one length, and that length in frames."""
    motion, samples, lengths = None, None, []
    if recording.audio:
        samples = Audio.open(recording.audio).samples(RATE)
    if recording.motion:
        motion = _motion_of(recording.motion, recording.captured_fps, samples)
        lengths.append(len(motion))
    if samples is not None:
        lengths.append(len(samples) * FPS // RATE)
    gap, frames = (lengths[-1] - lengths[0]) / FPS, min(lengths)
    if abs(gap) > MAX_GAP_SECONDS and not recording.starts_together:
        raise GesticulateError(
            f"its motion lasts {lengths[0] / FPS:.1f} s and its audio "
            f"{lengths[1] / FPS:.1f} s, over {MAX_GAP_SECONDS} s apart"
        )
    if frames < MIN_FRAMES:
        raise GesticulateError(f"it is shorter than {MIN_FRAMES} frames")
    if motion is not None:
        motion = Motion(motion.poses[:frames], motion.trans[:frames])
    return motion, None if samples is None else samples[: -(-frames * RATE // FPS)], frames


def _motion_of(path: Path, captured_fps: float | None, samples: Floats | None) -> Motion:
    """A BVH file is at its corpus's rate, unless the rate that it states fits the sound better."""
    if not captured_fps or path.suffix.lower() != ".bvh":
        return Motion.load(path)
    with explained("read", path):
        file = load_bvh(path, trust_count=False)
    if samples is not None:
        rates = file.fps, captured_fps
        fps = min(rates, key=lambda rate: abs(len(file.values) / rate - len(samples) / RATE))
        file = replace(file, fps=fps)
    return Motion.from_animation(formats.on_smplx(file.contents(), path)[0])
