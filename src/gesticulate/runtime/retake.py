"""A range of a clip made anew, between the frames on either side of it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from gesticulate.arrays import Floats, smoothstep
from gesticulate.body.smplx import FPS, SMPLX
from gesticulate.conditions import MEASURED
from gesticulate.conditions.declared.mood import chosen_mood
from gesticulate.constraints.constraint import Constraint, Layer
from gesticulate.constraints.joins import EASE_FRAMES, Past, following, preceding
from gesticulate.constraints.posture import SUNKEN, stance_channels
from gesticulate.cues.authoring.sitting import sitting
from gesticulate.cues.cue import Cue
from gesticulate.cues.joints import HEAD, LEGS
from gesticulate.cues.points import parse_point
from gesticulate.errors import GesticulateError
from gesticulate.face.track import Face
from gesticulate.face.voice import Voice
from gesticulate.motion import Motion
from gesticulate.representation.channels import turned
from gesticulate.representation.space import Space
from gesticulate.runtime.finish import Finisher
from gesticulate.runtime.offline import SHORTEST_WITH_REST_ENDS
from gesticulate.runtime.options import Options
from gesticulate.runtime.sampling import Sampling
from gesticulate.runtime.staging import Staging

_FACE_FADE = 4
"""Frames."""
_AROUND = 3 * FPS
"""Frames on either side of the range that show how the clip was staged."""
_WANDERING = np.radians(25)
"""A head that is further than this from straight ahead, on average, is looking at something."""
_UPPER = [joint for joint in range(1, len(SMPLX)) if joint not in LEGS]


def perform_retake(
    sampling: Sampling,
    space: Space,
    features: Mapping[str, Floats],
    heard: Floats,
    options: Options,
    seed: int,
    cues: Sequence[Cue],
) -> Motion:
    """`options.retake` with a new upper body `between` two times. Its legs keep their steps, so
    that the feet are where the rest of the clip has them."""
    clip, preset = options.retake, sampling.preset
    assert clip is not None
    assert options.between
    if abs(len(clip) - len(heard)) > 2 and not len(heard) < len(clip) <= SHORTEST_WITH_REST_ENDS:
        raise GesticulateError(
            f"the clip to retake lasts {len(clip) / FPS:.2f} s, "
            f"and its audio {len(heard) / FPS:.2f} s"
        )
    # Its first and last frames stay, so that a clip that chained with others still does.
    first, stop = (min(max(round(time * FPS), 1), len(clip) - 1) for time in options.between)
    options = _as_staged(options, clip[max(0, first - _AROUND) : stop + _AROUND])
    past, count = Past.of(clip[:first], space, preset.windows.overlap), stop - first
    old = space.encode(turned(clip[first : stop + preset.windows.frames].animation, -past.facing))

    looks = tuple((max(0, at - first / FPS), point) for at, point in options.look_at)
    staging = Staging(replace(options, look_at=looks), space, preset, past)
    for cue in cues:
        staging.gestures.add(replace(cue, at=cue.at - first / FPS), 0)
    legs = stance_channels(space.layout)
    stance = Constraint(range(count), legs, old[:count, legs], layer=Layer.POSTURE, early_share=1)
    joins = following(past.channels, preset), preceding(old[count:], preset, count)
    constraints, lead = [stance, *staging.constraints, *joins], len(past.channels)
    rates = {name: condition.rate(preset) for name, condition in MEASURED.items()}
    later = {
        name: values[first * rates.get(name, FPS) // FPS :] if values.ndim > 1 else values
        for name, values in features.items()
    }
    clean = sampling.run(later, range(-lead, count + EASE_FRAMES), constraints)[lead:][:count]

    voice = Voice.in_recording(heard, range(first, stop), chosen_mood(options.mood))
    sights = staging.looks.points_at(np.arange(count))
    made = Finisher(space, past, seed).push(space.normalisation.undo(clean), voice, sights)
    return _spliced(clip, made, first)


def _as_staged(options: Options, nearby: Motion) -> Options:
    """With the seat and the look that the clip shows near the range, where none is given."""
    turns, points = nearby.animation.world()
    if options.pose is None and points[:, 0, 1].max() < SMPLX.rest[0, 1] - 2 * SUNKEN:
        options = replace(options, pose=Motion.from_animation(sitting()))
    gaze, front = turns[:, HEAD[-1], :, 2].mean(axis=0), turns[:, 0, :, 2].mean(axis=0)
    aside = np.angle(complex(gaze[2], gaze[0]) / complex(front[2], front[0]))
    if not options.look_at and abs(aside) > _WANDERING:
        point = points[:, HEAD[-1]].mean(axis=0) + 3 * gaze / np.linalg.norm(gaze)
        options = replace(options, look_at=((0, parse_point(point)),))
    return options


def _spliced(clip: Motion, made: Motion, first: int) -> Motion:
    frames, result = slice(first, first + len(made)), Motion(clip.poses.copy(), clip.trans)
    if clip.face and made.face:
        inside = np.minimum(np.arange(len(made)), np.arange(len(made))[::-1])[:, None] + 1.0
        channels, share = clip.face.channels, smoothstep(inside, 0, _FACE_FADE)
        channels[frames] += share * (made.face.channels - channels[frames])
        result = replace(result, face=Face.of_channels(channels))
        made = made.with_face(Face.of_channels(channels[frames]))
    result.animation.rotations[frames, _UPPER] = made.animation.rotations[:, _UPPER]
    return result
