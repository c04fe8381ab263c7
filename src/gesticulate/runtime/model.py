"""A loaded model: speech in, `Motion` out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.audio.prosody import RATE
from gesticulate.audio.source import Audio, AudioLike
from gesticulate.body.smplx import FPS
from gesticulate.conditions.analysis import Analysis
from gesticulate.conditions.declared.energy import ENERGY
from gesticulate.conditions.declared.mood import arousal_in
from gesticulate.conditions.features import Features
from gesticulate.cues.bank import Bank
from gesticulate.cues.cue import Cue, check_within
from gesticulate.errors import GesticulateError, needs_extra
from gesticulate.face.animator import FAR_AHEAD
from gesticulate.files import PathLike
from gesticulate.motion import Motion
from gesticulate.progress import Progress, unwatched
from gesticulate.representation.normalisation import Normalisation
from gesticulate.runtime.denoiser import Backend, OnnxDenoiser
from gesticulate.runtime.direction import Direction
from gesticulate.runtime.folder import Manifest, ModelFolder
from gesticulate.runtime.live.recorded import perform_live
from gesticulate.runtime.offline import SHORTEST_WITH_REST_ENDS, perform_offline
from gesticulate.runtime.options import Options, check_seconds
from gesticulate.runtime.retake import perform_retake
from gesticulate.runtime.sampling import Sampling
from gesticulate.runtime.stream import DEFAULT_LOOKAHEAD, Stream, check_live

LONGEST_IDLE = 3600


@dataclass(frozen=True, eq=False)
class Performance(Motion):
    """Generated motion, which also knows the gestures that it was cued to make."""

    cues: tuple[Cue, ...] = ()


class Model:
    """Get one from `load`. It keeps no state between calls, so threads may share it."""

    def __init__(
        self,
        manifest: Manifest,
        denoiser: Backend,
        normalisation: Normalisation,
        device: str,
        files: tuple[Path, ...] = (),
    ) -> None:
        self.files = files
        self.preset, self.styles, self.terms = manifest.preset, manifest.styles, manifest.terms
        self.has_energy = ENERGY.name in manifest.widths
        self._manifest, self._denoiser, self._device = manifest, denoiser, device
        self._space, self._features = manifest.space(normalisation), Features(self.preset)
        self.needs_words = self._features.needs_words

    def generate(
        self, speech: AudioLike, *, progress: Progress = unwatched, **options: Any
    ) -> Performance:
        """Gestures and a face for a recording, given as a path or `(samples, rate)`.

        `options` are those of `runtime.options.Options`, such as `seed`, `energy` and `cues`.
        """
        return self.perform(speech, Options.parse(**options), progress)

    def idle(self, seconds: float = 10, *, listening: bool = False, **options: Any) -> Motion:
        """A clip without speech that loops, and chains with those made with `rest_ends`.

        With `listening` it faces a speaker in front, and nods. `options` are those of `generate`.
        """
        check_seconds("an idle clip", seconds, SHORTEST_WITH_REST_ENDS / FPS, LONGEST_IDLE)
        given: dict[str, Any] = {"seed": 0, "planted": True, "rest_ends": True}
        if listening:
            waits = np.random.default_rng(options.get("seed") or 0).uniform(2.5, 6, int(seconds))
            times = (at for at in (waits.cumsum() - 1).tolist() if at < seconds - 1.5)
            given |= {"look_at": FAR_AHEAD, "cues": [Cue("nod", at, strength=0.6) for at in times]}
        silence = np.zeros(round(seconds * RATE), np.float32), RATE
        return replace(self.generate(silence, **given | options), audio=None)

    def stream(
        self,
        sample_rate: int = RATE,
        seed: int | None = None,
        lookahead: float = DEFAULT_LOOKAHEAD,
        **options: Any,
    ) -> Stream:
        """Gestures for live audio. No frame waits for more than `lookahead` seconds past its time.

        `options` are those of `generate`, but for the ones that need the whole recording.
        """
        parsed = Options.parse(seed=seed, lookahead=lookahead, **options)
        return self.open_stream(sample_rate, parsed)

    def check(self, options: Options) -> None:
        """Refuse options that this model cannot honour. `perform` does so too."""
        self._adjusted(options)

    def perform(
        self, speech: AudioLike, options: Options, progress: Progress = unwatched
    ) -> Performance:
        """As `generate`, with options that are already parsed."""
        manifest, audio = self._adjusted(options), Audio.open(speech)
        direction = Direction(audio, options, self._device, progress)
        speech_only = manifest.preset.conditions.speech_only
        analysis = Analysis(
            audio, lambda: direction.transcript.words, self._device, progress, speech_only
        )
        cues = direction.cues()
        seed = options.seed_or(analysis.checksum if options.retake is None else _fresh_seed())
        check_within(cues, analysis.frames / FPS)
        if options.rest_ends or options.continue_from is not None or options.lookahead is not None:
            cues = _within_reach(cues, Bank.open(options.bank))
        if options.lookahead is not None:
            stream = Stream(manifest, self._denoiser, self._space, options, RATE, seed)
            motion = perform_live(stream, audio, options, cues, progress)
        else:
            features = self._features.of_sound(analysis, manifest.widths)
            heard = analysis.heard if self.preset.conditions.sound == "speech" else None
            sampling = self._sampling(manifest, seed, progress)
            arousal = arousal_in(analysis.heard, options.mood, manifest.preset)
            features |= manifest.roused(manifest.encode_manner(options.manner), arousal)
            if options.between:
                cues = [cue for cue in cues if options.between[0] <= cue.at <= options.between[1]]
                motion = perform_retake(
                    sampling, self._space, features, analysis.heard, options, seed, cues
                )
            else:
                motion = perform_offline(
                    sampling, self._space, features, analysis.frames, options, seed, cues, heard
                )
        if options.rest_ends and motion.face:
            motion = motion.with_face(motion.face.resting_at_ends(options.continue_from is None))
        return Performance(motion.poses, motion.trans, audio, tuple(cues), face=motion.face)

    def open_stream(self, sample_rate: int, options: Options) -> Stream:
        """As `stream`, with options that are already parsed."""
        if options.rest_ends or options.transcript or options.gestures != "off":
            raise GesticulateError("rest_ends, transcript and gestures need a whole recording")
        if options.lookahead is None:
            options = replace(options, lookahead=DEFAULT_LOOKAHEAD)
        manifest, seed = self._adjusted(options), options.seed_or(_fresh_seed())
        stream = Stream(manifest, self._denoiser, self._space, options, sample_rate, seed)
        for cue in options.cues:
            stream.cue(cue)
        return stream

    def from_features(self, features: Mapping[str, Floats], frames: int, **options: Any) -> Motion:
        """A body for features that are already computed, such as those in prepared data."""
        parsed = Options.parse(**options)
        manifest = self._adjusted(parsed)
        given = {name: features[name] for name in manifest.widths.keys() & features.keys()}
        given |= manifest.encode_manner(parsed.manner)
        sampling = self._sampling(manifest, parsed.seed_or(0), unwatched)
        return perform_offline(sampling, self._space, given, frames, parsed, 0, parsed.cues)

    def _sampling(self, manifest: Manifest, seed: int, progress: Progress) -> Sampling:
        rng, channels = np.random.default_rng(seed), self._space.layout.count
        return Sampling(manifest.preset, self._denoiser, channels, rng, progress)

    def _adjusted(self, options: Options) -> Manifest:
        """This model's description under the settings that `options` change, once checked."""
        named = {"steps": options.steps, "sampler": options.sampler, "guidance": options.guidance}
        changes = {**options.set, **{k: value for k, value in named.items() if value is not None}}
        manifest = self._manifest
        if changes:
            manifest = manifest.model_copy(update={"preset": self.preset.adjusted(changes)})
        manifest.encode_manner(options.manner)
        if options.lookahead is not None:
            check_live(manifest)
        if options.between and self._space.layout.fps != FPS:
            raise GesticulateError("a retake needs a model that works at 30 fps")
        return manifest


def load(model: PathLike | None = None, *, device: str = "cpu") -> Model:
    """Load a shipped model by name, one of your own from its folder, or one from the Hub by id.

    On "cpu" it runs in onnxruntime. Any other `device`, such as "cuda", is torch's.
    """
    folder = ModelFolder.read(model)
    denoiser: Backend
    if device == "cpu":
        denoiser = OnnxDenoiser(folder)
    else:
        with needs_extra("train"):
            from gesticulate.runtime.torch_denoiser import TorchDenoiser
        denoiser = TorchDenoiser.load(folder, device)
    return Model(folder.manifest, denoiser, folder.normalisation, device, folder.files)


def _fresh_seed() -> int:
    return int(np.random.default_rng().integers(1 << 32))


def _within_reach(cues: Sequence[Cue], bank: Bank) -> list[Cue]:
    """For a motion whose first pose is given: a cue that would begin before it is made later."""
    timed = (replace(cue, at=max(cue.at, bank.clip(cue.name, cue.hand).stroke)) for cue in cues)
    return sorted(timed, key=lambda cue: cue.at)
