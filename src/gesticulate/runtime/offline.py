"""A whole motion at once: the options as constraints, sampling, and finishing."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from gesticulate.arrays import Floats, spans
from gesticulate.body.smplx import FPS
from gesticulate.conditions import CONDITIONS
from gesticulate.conditions.declared.mood import chosen_mood
from gesticulate.constraints.joins import Past, ending_in, following, stepping_into
from gesticulate.cues.cue import Cue
from gesticulate.face.voice import Voice
from gesticulate.motion import Motion
from gesticulate.representation.space import Space
from gesticulate.runtime.finish import Finisher
from gesticulate.runtime.options import Options
from gesticulate.runtime.sampling import BATCH_FRAMES, Sampling
from gesticulate.runtime.staging import Staging

SHORTEST_WITH_REST_ENDS = round(1.5 * FPS)
"""Frames that a body needs to leave its rest pose, gesture, and come back."""


def perform_offline(
    sampling: Sampling,
    space: Space,
    features: Mapping[str, Floats],
    frames: int,
    options: Options,
    seed: int,
    cues: Sequence[Cue] = (),
    heard: Floats | None = None,
) -> Motion:
    """Motion of `frames` at 30 fps, or more if `rest_ends` needs them.

    features  the denoiser's conditions, for the whole recording
    heard     a `Listener`'s rows, which the face is made from; None for no face
    """
    preset, rate = sampling.preset, space.layout.fps / FPS
    past, shown = Past(np.zeros((0, space.layout.count), np.float32)), 0
    if options.continue_from is not None:
        past = Past.of(options.continue_from, space, preset.windows.overlap)
    elif options.rest_ends:
        # The first frame is the last of the past, so the rest of the audio comes one sooner.
        past, shown = Past.at_rest(space, preset.windows.overlap), 1
        features = {
            name: values[1:] if CONDITIONS[name].per_frame and values.ndim > 1 else values
            for name, values in features.items()
        }

    staging = Staging(options, space, preset, past)
    placed = [staging.gestures.add(cue, 0 if options.rest_ends else None) for cue in cues]
    if options.rest_ends:
        ends = (math.ceil((each.constraint.frames.stop + 1) / rate) for each in placed)
        frames = max(frames, SHORTEST_WITH_REST_ENDS, *ends)
    lead, stop = len(past.channels), math.ceil((frames - shown) * rate)
    constraints = list(staging.constraints)
    if lead:
        before = np.tile(staging.rest_at(-1), (lead, 1)) if shown else past.channels
        given = staging.familiar(past.channels) if staging.is_unfamiliar else None
        constraints.append(following(before, preset, shown=given))
    if options.rest_ends:
        constraints.append(ending_in(staging.rest_at(stop), preset, stop, shown=space.rest))
    if options.rest_ends and not shown and not options.planted:
        constraints.append(stepping_into(staging.rest_at(stop), space, stop))
    clean = sampling.run(features, range(-lead, stop), constraints)

    times, pieces = lead - shown + np.arange(frames) * rate, []
    finisher, mood = Finisher(space, past, seed), chosen_mood(options.mood)
    for span in spans(frames, BATCH_FRAMES):
        own = range(span.start, span.stop)
        voice = None if heard is None else Voice.in_recording(heard, own, mood)
        sights = staging.looks.points_at(np.array(own) * rate)
        pieces.append(finisher.push(_channels_at(space, clean, times[span]), voice, sights))
        sampling.progress("Planting feet", span.stop / frames)
    return Motion.concatenate(pieces)


def _channels_at(space: Space, clean: Floats, times: Floats) -> Floats:
    """The channels at these fractional rows of `clean`, in their own units."""
    if space.layout.fps == FPS:
        return space.normalisation.undo(clean[int(times[0]) : int(times[-1]) + 1])
    first = max(0, int(times[0]) - 1)
    nearby = space.normalisation.undo(clean[first : int(times[-1]) + 3])
    return space.layout.resample(nearby, times - first)
