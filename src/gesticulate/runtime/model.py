"""A loaded model: speech in, `Motion` out."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.audio.prosody import LOUDNESS, RATE, loudness_to_jaw, prosody
from gesticulate.audio.source import Audio, AudioLike
from gesticulate.body.smplx import FPS, JAW
from gesticulate.cues.bank import Bank
from gesticulate.cues.cue import Cue
from gesticulate.cues.integration import Integration
from gesticulate.errors import GesticulateError, needs_extra
from gesticulate.files import PathLike
from gesticulate.motion import Motion
from gesticulate.progress import Progress, unwatched
from gesticulate.representation.channels import Representation
from gesticulate.representation.normalisation import Normalisation
from gesticulate.runtime.denoiser import Denoiser, OnnxDenoiser
from gesticulate.runtime.direction import CuesLike, Direction
from gesticulate.runtime.features import Features
from gesticulate.runtime.folder import Manifest, ModelFolder
from gesticulate.runtime.manner import Rest, manner
from gesticulate.runtime.sampling import Sampling
from gesticulate.runtime.stream import Stream
from gesticulate.runtime.synthesis import Synthesis
from gesticulate.settings import ADJUSTABLE

SHORTEST_WITH_REST_ENDS = 1.5
"""Seconds that a body needs to leave its rest pose, gesture, and come back."""


@dataclass(frozen=True, eq=False)
class Performance(Motion):
    """Generated motion, which also knows the gestures that it was cued to make."""

    cues: tuple[Cue, ...] = ()


class Model:
    """Get one from `load`. It keeps no state between calls, so threads may share it."""

    def __init__(
        self, manifest: Manifest, denoiser: Denoiser, normalisation: Normalisation, device: str
    ) -> None:
        self.preset, self.styles, self.terms = manifest.preset, manifest.styles, manifest.terms
        self.has_energy = "energy" in manifest.widths
        self._manifest, self._denoiser, self._device = manifest, denoiser, device
        self._normalisation, self._rest = normalisation, Rest(manifest, normalisation)
        self._features = Features(self.preset, device)
        self.needs_words = self._features.needs_words

    def generate(
        self,
        speech: AudioLike,
        *,
        seed: int = 0,
        style: str | None = None,
        energy: float = 1,
        in_place: bool = False,
        rest_ends: bool = False,
        continue_from: Motion | PathLike | None = None,
        lookahead: float | None = None,
        cues: CuesLike = (),
        transcript: PathLike | None = None,
        gestures: str = "off",
        bank: PathLike | Bank | None = None,
        llm_url: str | None = None,
        llm_model: str | None = None,
        steps: int | None = None,
        sampler: str | None = None,
        guidance: float | None = None,
        set: Mapping[str, object] = {},
        progress: Progress = unwatched,
    ) -> Performance:
        """Gestures for a recording, as long as it is.

        speech         a path, or `(samples, rate)`
        seed           the same seed gives the same motion
        style          one of `styles`
        energy         from 0, nearly still, to 2, emphatic
        in_place       keep the root and the feet still
        rest_ends      start and end in the rest pose, in place; a short line gets more time
        continue_from  motion whose last poses this goes on from
        lookahead      make it as a stream would, hearing only so many seconds ahead
        cues           gestures to make: `Cue`s, text such as "wave@3.2" for each, or a file
        transcript     the words, with any `[tags]`; without it Whisper listens, if they are needed
        gestures       choose gestures for the words: "off", "auto" or "llm"
        bank           a folder of gestures besides the built-in ones
        llm_url, llm_model        an OpenAI-compatible endpoint, for `gestures="llm"`
        steps, sampler, guidance  in place of the model's own settings
        set            any other setting that does not need training, by name
        """
        check_seed(seed)
        named = {"steps": steps, "sampler": sampler, "guidance": guidance}
        model = self._adjusted(set, {k: value for k, value in named.items() if value is not None})
        features = manner(model._manifest, style, energy)
        if rest_ends + (continue_from is not None) + (lookahead is not None) > 1:
            raise GesticulateError("choose one of rest_ends, continue_from and lookahead")
        if continue_from is not None and not isinstance(continue_from, Motion):
            continue_from = Motion.load(continue_from)
        audio, llm = Audio.open(speech), {"llm_url": llm_url, "llm_model": llm_model}
        direction = Direction(audio, cues, transcript, gestures, bank, llm, self._device, progress)

        if lookahead is not None:
            stream = model.stream(
                RATE, seed, lookahead, style=style, energy=energy, in_place=in_place,
                bank=direction.bank,
            )  # fmt: skip
            motion = _streamed(stream, audio, chosen := direction.cues(), progress)
            return Performance(motion.poses, motion.trans, audio, tuple(chosen))

        measured, heard = self._listen(audio, direction, progress)
        frames, chosen = len(measured), direction.cues()
        _check_within(chosen, frames / FPS)
        sampling = replace(model._sampling(seed), progress=progress)
        if in_place or rest_ends:
            sampling = replace(sampling, stance=self._rest)
        if rest_ends:
            sampling = replace(sampling, ending=self._rest)
            frames = max(frames, round(SHORTEST_WITH_REST_ENDS * FPS))
        if chosen:
            edit = Integration(direction.bank, model.preset, *model._spaces)
            last = max(edit.add(cue, 0 if rest_ends else None).frames.stop for cue in chosen)
            sampling = replace(sampling, edit=edit)
            if rest_ends:
                frames = max(frames, math.ceil((last + 1) * FPS / self.preset.channels.fps))

        before = self._rest if rest_ends else continue_from
        motion = Synthesis(*model._spaces).run(sampling, features | heard, frames, before)
        if self.preset.conditions.sound == "speech":
            motion.poses[: len(measured), 3 * JAW] = loudness_to_jaw(measured[:, LOUDNESS])
        if rest_ends:
            motion.poses[[0, -1], 3 * JAW] = 0
        return Performance(motion.poses, motion.trans, audio, tuple(chosen))

    def stream(
        self,
        sample_rate: int = RATE,
        seed: int = 0,
        lookahead: float = 0.1,
        *,
        style: str | None = None,
        energy: float = 1,
        in_place: bool = False,
        bank: PathLike | Bank | None = None,
    ) -> Stream:
        """Gestures for live audio. No frame waits for more than `lookahead` seconds past its time.

        The other options are those of `generate`.
        """
        check_seed(seed)
        return Stream(
            self._manifest,
            self._denoiser,
            self._spaces,
            self._rest,
            Bank.open(bank),
            sample_rate=sample_rate,
            seed=seed,
            lookahead=lookahead,
            style=style,
            energy=energy,
            in_place=in_place,
        )

    def from_features(self, features: Mapping[str, Floats], frames: int, seed: int = 0) -> Motion:
        """Motion for features that are already computed, such as those in prepared data."""
        given = {name: features[name] for name in self._manifest.widths.keys() & features.keys()}
        conditions = manner(self._manifest) | given
        return Synthesis(*self._spaces).run(self._sampling(seed), conditions, frames, None)

    def _listen(
        self, audio: Audio, direction: Direction, progress: Progress
    ) -> tuple[Floats, dict[str, Floats]]:
        """The recording's prosody, and those of its features that the denoiser takes."""
        sound, taken, heard = self._features.ready(audio), self._manifest.widths.keys(), {}
        measured = prosody(sound, progress)
        if "speech" in taken:
            heard["speech"] = self._features.of_prosody(measured, sound)["speech"]
        if taken & {"words", "sentence"}:
            heard |= self._features.of_words(direction.transcript.words, len(measured) / FPS)
        return measured, heard

    @cached_property
    def _spaces(self) -> tuple[Representation, Normalisation]:
        return Representation(self.preset.channels), self._normalisation

    def _sampling(self, seed: int) -> Sampling:
        return Sampling(self.preset, self._denoiser, np.random.default_rng(seed))

    def _adjusted(self, *changes: Mapping[str, object]) -> Model:
        """The same weights under other settings."""
        preset = self.preset
        for change in changes:
            preset = preset.changed(change) if change else preset
        if preset == self.preset:
            return self
        own = self.preset.flat()
        for name, value in preset.flat().items():
            if value != own[name] and not name.startswith(ADJUSTABLE):
                raise GesticulateError(f"{name} is fixed once a model is trained")
        steps, now = self.preset.diffusion.steps, preset.diffusion
        if preset.adversarial and (now.steps != steps or now.sampler == "dpm-solver-2"):
            raise GesticulateError(
                f"this model was trained adversarially for {steps} steps, and knows no others"
            )
        manifest = self._manifest.model_copy(update={"preset": preset})
        return Model(manifest, self._denoiser, self._normalisation, self._device)


def load(model: PathLike | None = None, *, device: str = "cpu") -> Model:
    """Load a shipped model by name, one of your own from its folder, or one from the Hub by id.

    On "cpu" it runs in onnxruntime. Any other `device`, such as "cuda", is torch's.
    """
    folder = ModelFolder.read(model)
    if device == "cpu":
        return Model(folder.manifest, OnnxDenoiser(folder), folder.normalisation, device)
    with needs_extra("train"):
        from gesticulate.runtime.torch_denoiser import TorchDenoiser
    return Model(folder.manifest, TorchDenoiser.load(folder, device), folder.normalisation, device)


def _streamed(stream: Stream, audio: Audio, cues: Sequence[Cue], progress: Progress) -> Motion:
    waiting, pieces = list(reversed(cues)), []
    for block in audio.blocks(RATE):
        while waiting and waiting[-1].at < stream.time + 2 * len(block) / RATE:
            stream.cue(waiting.pop())
        pieces.append(stream.push(block))
        progress("Gesturing", audio.share_at(stream.time))
    _check_within(cues, stream.time)
    # The shortest recording still has a frame.
    pieces.append(stream.idle(max(0, 1 / FPS - stream.time)))
    return Motion.concatenate(pieces)


def check_seed(seed: int) -> None:
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise GesticulateError(f"the seed must be a whole number, 0 or more, not {seed!r}")


def _check_within(cues: Sequence[Cue], seconds: float) -> None:
    for cue in cues:
        if cue.at > seconds:
            raise GesticulateError(
                f"{cue.name}@{cue.at:g} is past the end: the speech lasts {seconds:.2f} s"
            )
