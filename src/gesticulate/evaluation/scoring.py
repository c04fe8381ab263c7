"""From samples to scores."""

from collections.abc import Mapping, Sequence

from gesticulate.body.smplx import FPS
from gesticulate.evaluation import bootstrap, likeness
from gesticulate.evaluation.bootstrap import Estimate, Series
from gesticulate.evaluation.results import CROSS_IDENTITY, Score, Scores
from gesticulate.evaluation.samples import Samples
from gesticulate.evaluation.trace import NotEnoughData

_DISTANCES = ("fgd", "kinematic_distance")


def score(samples: Samples, real: Mapping[str, Samples]) -> Scores:
    """Score one set. `real` has the real sets; one of those is compared only with the others."""
    own = (samples.series.keys() | samples.shortfalls.keys()).difference(_DISTANCES)
    scores = {metric: _summary(samples, metric) for metric in own}
    others = {name: theirs for name, theirs in real.items() if theirs is not samples}
    if real and len(others) == len(real):
        scores |= {metric: _distance(samples, [*real.values()], metric) for metric in _DISTANCES}
    if len(real) > 1:
        for name, theirs in others.items():
            scores[CROSS_IDENTITY + name] = _distance(samples, [theirs], "fgd")
    return Scores(samples.clips, samples.seconds, scores)


def _summary(samples: Samples, metric: str) -> Score:
    if not (series := samples.series.get(metric)):
        return Score.lacking(samples.shortfalls[metric])
    summarise = bootstrap.median if metric == "training_distance" else bootstrap.mean
    return Score(*summarise(series), len(series))


def _distance(samples: Samples, real: Sequence[Samples], metric: str) -> Score:
    ours = samples.series.get(metric, [])
    theirs = [series for each in real for series in each.series.get(metric, ())]
    try:
        return Score(*_frechet(ours, theirs, scaled=metric != "fgd"), len(ours))
    except NotEnoughData as reason:
        return Score.lacking(str(reason))


def _frechet(ours: list[Series], theirs: list[Series], scaled: bool) -> Estimate:
    sides = ours, theirs
    likeness.require_seconds(*(round(FPS * sum(each.seconds for each in side)) for side in sides))
    unit = likeness.spread([each.values for each in theirs]) if scaled else 1
    return bootstrap.distance(*([Series(v / unit, s) for v, s in side] for side in sides))
