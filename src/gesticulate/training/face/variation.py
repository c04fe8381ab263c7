"""Training examples: the same few recordings at other paces, pitches and sizes of throat, in other
rooms, and through other microphones. All of it is done to spectra, on the training device."""

import math

import torch
from torch import Tensor
from torch.nn.functional import interpolate

from gesticulate.audio.phones import BINS, OVERHANG, PER_FRAME
from gesticulate.audio.prosody import RATE
from gesticulate.body.smplx import FPS
from gesticulate.training.face.network import BANDS, bin_hertz, mel_filters
from gesticulate.training.face.recordings import HOP, PHONES, SILENCE, Recordings

FRAMES = 4 * FPS
SHARES = {"read": 0.55, "synthetic": 0.35, "acted": 0.1}
STRENGTH = 0.8
"""Of the changes of throat, microphone and room."""
_SPECTRA = FRAMES * PER_FRAME
_ROWS_APART = RATE / FPS / PER_FRAME / HOP
_VOWELS = [phone[0] in "AEIOU" for phone in PHONES]
_SONORANTS = [phone[0] in "AEIOULMNRWY" for phone in PHONES]


class Variations:
    def __init__(self, speech: Recordings, music: Recordings, batch: int) -> None:
        self._speech, self._music, self._batch = speech, music, batch
        self._device = device = speech.phones.device
        self._chances = torch.zeros(len(speech.groups), device=device)
        for group, share in SHARES.items():
            lengths = speech.lengths * torch.tensor([g == group for g in speech.groups]).to(device)
            self._chances += share * lengths / lengths.sum()
        self._hertz = bin_hertz().to(device)
        self._is_sonorant = torch.tensor([*_SONORANTS, False], device=device)
        self._is_vowel = torch.tensor([*_VOWELS, False], device=device)
        self._steps = torch.arange(_SPECTRA, device=device)
        repeats = 1 + 3 * self._is_vowel[speech.phones]
        self._drawled_rows = torch.repeat_interleave(repeats)
        self._drawled_starts = repeats.cumsum(0) - repeats
        near = (1 - (self._hertz[:, None] - self._hertz).abs() / 220).clamp(min=0)
        self._to_envelope = near / near.sum(0)

    def draw(self) -> tuple[Tensor, Tensor]:
        """Mel power (batch, `FRAMES`, `PER_FRAME`, `BANDS`), and the phone as each frame starts."""
        is_sung = self._chance(0.06)
        rows = self._path(is_sung[..., 0])
        power = self._speech.magnitudes[rows].float().square()
        # A window is loudest three rows before its end.
        power = self._repitched(power, self._speech.phones[rows - 3], is_sung)
        audible = self._audible()
        power = self._in_a_room(power * audible * _decibels(4 * self._curve(_SPECTRA, 12).mT))
        bands = power @ mel_filters(self._hertz * self._throat())
        bands = bands * self._microphone() + self._background() @ mel_filters(self._hertz)
        bands = self._masked(bands * self._channel() * _decibels(self._uniform(-65, -10)))

        # The window before a frame's first ends just after the frame starts.
        before = (torch.arange(FRAMES, device=self._device) * PER_FRAME - 1).clamp(min=0)
        phones = self._speech.phones[rows[:, before] - round(OVERHANG / HOP)]
        phones = phones.where(audible[:, before, 0], SILENCE)
        return bands.view(self._batch, FRAMES, PER_FRAME, BANDS), phones

    def _path(self, is_sung: Tensor) -> Tensor:
        """Rows (batch, spectra) of one recording each, at a changing pace, with jumps."""
        chosen = torch.multinomial(self._chances, self._batch, replacement=True)[:, None]
        pace = torch.exp(self._uniform(-0.25, 0.4) + 0.25 * self._curve(_SPECTRA, 20))[:, 0]
        # Jumps keep the network from learning the few sentences by heart.
        jumps = self._chance(1 / 40, _SPECTRA) & self._chance(0.5)
        leaps = (jumps * self._uniform(0, 1e4, _SPECTRA))[:, 0]
        travelled = (self._uniform(0, 1e4)[:, 0] + (pace * _ROWS_APART + leaps).cumsum(1)).long()
        start, length = self._speech.starts[chosen], self._speech.lengths[chosen]
        first, last = self._drawled_starts[start], self._drawled_starts[start + length - 1]
        drawled = self._drawled_rows[first + travelled % (last - first)]
        # A singer may hold a vowel for seconds.
        since = self._uniform(0, 1.5 * _SPECTRA)[:, 0].long().clamp(max=_SPECTRA - 1)
        note = drawled.gather(1, since)
        is_held = self._is_vowel[self._speech.phones[note - 3]] & (self._steps >= since)
        return note.where(is_held, drawled).where(is_sung, start + travelled % length)

    def _repitched(self, power: Tensor, phones: Tensor, is_sung: Tensor) -> Tensor:
        """Some voices get new harmonics under their own formants, and some whisper."""
        octaves = self._uniform(0, 1.7) + is_sung * self._uniform(0, 1.2)
        vibrato = is_sung * self._uniform(0, 0.05) * torch.sin(0.38 * self._steps)[:, None]
        glide = self._uniform(0, 0.3) * self._curve(_SPECTRA, 16).mT
        comb = self._comb(80 * 2 ** (octaves + glide + vibrato))
        breath = torch.empty_like(power).exponential_() * 0.3 / (1 + (700 / (self._hertz + 1)) ** 4)
        whispers = self._chance(0.04)
        changed = self._is_sonorant[phones][..., None] & (is_sung | whispers | self._chance(0.12))
        return ((power @ self._to_envelope) * breath.where(whispers, comb)).where(changed, power)

    def _comb(self, pitch: Tensor) -> Tensor:
        """The harmonics of `pitch` in each bin, with a mean power of about 1."""
        harmonic = (self._hertz / pitch).round().clamp(min=1) * pitch
        return torch.exp(-(((self._hertz - harmonic) / 40) ** 2)) * pitch / 71 + 0.004

    def _audible(self) -> Tensor:
        """(batch, spectra, 1). Some voices start late or stop early, and some never speak."""
        time = torch.linspace(0, 1, _SPECTRA, device=self._device)[:, None]
        start, stop = self._uniform(-3, 0.7), self._uniform(0.3, 5)
        return (start < time) & (time < stop) & ~self._chance(0.12)

    def _in_a_room(self, power: Tensor) -> Tensor:
        time = torch.arange(_SPECTRA, device=self._device) / (FPS * PER_FRAME)
        since = time[:, None] - time
        echo = _decibels(-60 * since.abs() / self._uniform(0.15, 0.8)) * (since > 0)
        echo = echo / echo[:, -1:].sum(2, keepdim=True)
        wetness = _decibels(self._uniform(-22, 0)) * self._chance(0.3 * STRENGTH)
        return power + wetness * (echo @ power) * torch.empty_like(power).exponential_()

    def _throat(self) -> Tensor:
        """Factors (batch, bins) by which each frequency moves."""
        return torch.exp(STRENGTH * (self._uniform(-0.17, 0.17) + 0.03 * self._curve(BINS, 8)))[
            :, 0
        ]

    def _microphone(self) -> Tensor:
        return _decibels(STRENGTH * (4 * self._curve(BANDS, 3) + 3 * self._curve(BANDS, 10)))

    def _background(self) -> Tensor:
        """Power (batch, spectra, bins) of noise, knocks, hum and music. A few have none at all."""
        colour = _decibels(6 * self._curve(BINS, 8)) * (self._hertz / 500 + 0.1) ** self._uniform(
            -2, 0.3
        )
        swell = self._uniform(0, 2) ** 3 * self._curve(_SPECTRA, 24).mT
        knocks = 30 * self._chance(0.02, _SPECTRA).mT * self._chance(0.15)
        noise = colour / colour.sum(2, keepdim=True) * _decibels(swell + knocks)
        noise = noise * torch.empty_like(noise).exponential_()

        steps = self._steps * _ROWS_APART
        rows = (self._uniform(0, 1e6) + self._uniform(0.6, 1.6) * steps).long()[:, 0]
        tune = self._music.magnitudes[rows % len(self._music.phones)].float().square()
        tune = tune * _decibels(5 * self._curve(BINS, 12)) * self._chance(0.15)

        level = _decibels(self._uniform(-62, -12)) * self._chance(0.85)
        return noise * level + (tune + self._notes() / 30) * _decibels(self._uniform(-28, -5))

    def _notes(self) -> Tensor:
        """Power (batch, spectra, bins) of a hum, a metronome or a plain instrument, in a few."""
        length = torch.exp(self._uniform(2.3, 4.5)).where(self._chance(0.7), 1e4)
        place = (self._steps + self._uniform(0, 90)) / length
        tune = torch.randn(self._batch, 1, 64, device=self._device).gather(2, place.long())
        pitch = 50 * 2 ** (self._uniform(0, 5) + self._uniform(-0.2, 0.5).clamp(min=0) * tune).mT
        timbre = torch.exp(-self._hertz / pitch * self._uniform(0.3, 1.7) ** 3)
        decay = torch.exp(-place.frac() * self._uniform(0, 3.5) ** 3).mT
        return (self._comb(pitch) - 0.004) * timbre * decay * self._chance(0.15)

    def _channel(self) -> Tensor:
        """Gains (batch, 1, bands) of a telephone line, a low sample rate or a small speaker."""
        is_telephone = self._chance(0.12)
        low = self._uniform(200, 350).where(is_telephone, self._uniform(0, 1) ** 3 * 200)
        high = self._uniform(3300, 3900).where(is_telephone, self._uniform(4000, 25_000))
        hertz = self._hertz + 1
        gains = 1 / (1 + (low / hertz) ** 8) / (1 + (hertz / high) ** 60) + 1e-8
        filters = mel_filters(self._hertz)
        return gains @ (filters / filters.sum(0))

    def _masked(self, bands: Tensor) -> Tensor:
        """A few neighbouring bands are replaced by their mean over time."""
        places = torch.arange(BANDS, device=self._device)
        for _ in range(2):
            hidden = (places - self._uniform(0, BANDS)).abs() < self._uniform(-1.5, 3)
            bands = bands.where(~hidden, (bands + 1e-20).log().mean(1, keepdim=True).exp())
        return bands

    def _uniform(self, low: float, high: float, size: int = 1) -> Tensor:
        return torch.empty(self._batch, 1, size, device=self._device).uniform_(low, high)

    def _chance(self, share: float, size: int = 1) -> Tensor:
        return self._uniform(0, 1, size) < share

    def _curve(self, size: int, knots: int) -> Tensor:
        """(batch, 1, size): straight lines between normal random numbers."""
        points = torch.randn(self._batch, 1, knots, device=self._device)
        return interpolate(points, size, mode="linear", align_corners=True)


def _decibels(levels: Tensor) -> Tensor:
    return torch.exp(levels * (math.log(10) / 10))
