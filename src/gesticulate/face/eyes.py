"""Blinks, and where the eyes look. These are drawn at random, at rates that people have."""

from random import Random

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.body.smplx import FPS

BLINK = (0.5, 1.0, 0.92, 0.58, 0.3, 0.12, 0.03)
"""How far the lids are shut in each frame of one: they fall faster than they rise."""
BETWEEN_BLINKS = {True: 3.0, False: 3.8}
"""Mean seconds when speaking, and when listening. Pauses and glances bring some forward."""
SOONEST_BLINK = 0.55
"""The share of its wait after which a pause or a glance sets a blink off."""
HOLDING, AVERTED = {True: 3.6, False: 7.0}, {True: 1.3, False: 0.9}
"""Mean seconds for which the eyes stay on the listener, and away."""
FIXATION = 0.9
"""Mean seconds on one spot of the listener's face."""
FACE_RADIANS, AWAY_RADIANS = 0.018, (0.14, 0.26)
PAUSE_FRAMES, TURN_FRAMES = 4, 24
"""Of silence: so many make a pause, and so many end a turn."""
SACCADE = 0.7
"""The share of the way to a new spot that the eyes go in a frame."""


class Eyes:
    """Push one performance's consecutive frames. A shallow copy goes on by itself."""

    def __init__(self, seed: int) -> None:
        self._seed, self._draws = seed, 0
        self._quiet, self._since_blink, self._is_away = TURN_FRAMES, len(BLINK), False
        self._aim = self._spot = 0j  # radians left, and up, of the listener
        # Each wait is in units of its mean, which changes as the character speaks or listens.
        self._blink_wait, self._gaze_wait, self._spot_wait = (self._wait() for _ in range(3))
        self._blink_waited = 0.3 * self._blink_wait

    def push(self, speaking: Floats) -> tuple[Floats, Floats]:
        """From each frame's chance of speech: how far the lids are shut, (frames,), and the
        radians by which the gaze is left of and above the listener, (frames, 2)."""
        lids, aims = [], []
        for is_speech in (speaking > 0.5).tolist():
            self._quiet = 0 if is_speech else self._quiet + 1
            has_turn = self._quiet < TURN_FRAMES
            glanced = self._look(has_turn)
            lids.append(self._blink(has_turn, glanced or self._quiet == PAUSE_FRAMES))
            aims.append(self._aim)
        return np.array(lids), np.array(aims, complex)[:, None].view(float)

    def _look(self, has_turn: bool) -> bool:
        """Move the gaze on by a frame. Returns whether it has just left or met the listener."""
        self._gaze_wait -= 1 / FPS / (AVERTED if self._is_away else HOLDING)[has_turn]
        self._spot_wait -= 1 / FPS / FIXATION
        # A speaker looks back at the listener to hand over the turn.
        glances = self._gaze_wait < 0 or (self._is_away and self._quiet == TURN_FRAMES // 2)
        if glances:
            self._is_away, self._gaze_wait = not self._is_away, self._wait()
        if glances or (self._spot_wait < 0 and not self._is_away):
            draw, self._spot_wait = self._random(), self._wait()
            self._spot = FACE_RADIANS * complex(draw.uniform(-1, 1), draw.uniform(-1, 0.3))
            if self._is_away:
                way = complex(draw.choice((-1, 1)), draw.uniform(-0.9, 0.5))
                self._spot = draw.uniform(*AWAY_RADIANS) * way / abs(way)
        self._aim += SACCADE * (self._spot - self._aim)
        return glances

    def _blink(self, has_turn: bool, prompted: bool) -> float:
        self._since_blink += 1
        self._blink_waited += 1 / FPS / BETWEEN_BLINKS[has_turn]
        is_due = self._blink_waited > self._blink_wait * (SOONEST_BLINK if prompted else 1)
        if is_due and self._since_blink > len(BLINK):
            self._since_blink, self._blink_waited, self._blink_wait = 0, 0.0, self._wait()
        return BLINK[self._since_blink] if self._since_blink < len(BLINK) else 0.0

    def _wait(self) -> float:
        return self._random().gammavariate(5, 1 / 5)

    def _random(self) -> Random:
        self._draws += 1
        return Random(self._seed << 32 | self._draws)
