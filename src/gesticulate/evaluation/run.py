"""`evaluate`, which scores motion, or a model on a corpus."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from pathlib import Path

from gesticulate.arrays import Floats
from gesticulate.corpora.selection import Speakers
from gesticulate.cues.bank import Bank
from gesticulate.cues.cue import Cue
from gesticulate.errors import GesticulateError, needs_extra
from gesticulate.evaluation import likeness
from gesticulate.evaluation.clips import LazyClip, Sets, Sources, find_clips, find_sets
from gesticulate.evaluation.corpus_run import run_on_corpus
from gesticulate.evaluation.encoder import load_encoder
from gesticulate.evaluation.measurer import Measurer
from gesticulate.evaluation.pairing import Sounds, with_audio
from gesticulate.evaluation.results import Evaluation
from gesticulate.evaluation.scoring import score
from gesticulate.evaluation.trace import Trace
from gesticulate.files import PathLike, check_vacant
from gesticulate.progress import Progress, unwatched


def evaluate(
    motion: Sets = (),
    *,
    audio: Sounds = (),
    real: Sets = (),
    train: Sources = (),
    base: Sources = (),
    cues: Iterable[Cue | str] = (),
    bank: PathLike | None = None,
    each: bool = False,
    encoder: PathLike | None = None,
    model: PathLike | None = None,
    data: PathLike | None = None,
    speakers: Speakers = None,
    seed: int = 0,
    device: str = "cpu",
    set: Mapping[str, object] = {},
    save: PathLike | None = None,
    report: PathLike | None = None,
    progress: Progress = unwatched,
) -> Evaluation:
    """Score motion by every metric that the inputs allow.

    motion    `Motion`s, files and folders, or a mapping of them by the name of their set
    audio     recordings or folders, paired with motion by name
    real      real motion, for FGD; of several sets, each gets an FGD of its own
    train     what the model was trained on, to tell whether it replays that
    base      the same motion without its cues, for MPJPE
    cues      the gestures that were cued, if the motion does not know; `bank` has their clips
    each      make each clip a set of its own
    encoder   a folder from `train_encoder`, or BEAT2's AESKConv file, in place of the shipped one
    data      a corpus: score `model` on its test split, or on that of its `speakers`
    seed, device, set  as in `generate`, for the model
    save      a new folder for the model's motion, as BEAT2's tools expect it
    report    a new folder for a page with the table, plots and side-by-side video
    """
    sets, real_sets = find_sets(motion, "motion", each), find_sets(real, "real")
    _check_inputs(
        bool(sets), data, {"model": model, "speakers": speakers, "set": set, "save": save}
    )
    _check_outputs(save, report)
    if report:
        with needs_extra("report"):
            from gesticulate.evaluation.report import write_report
    cued = [Cue.parse(cue) if isinstance(cue, str) else cue for cue in cues]
    fgd_encoder, gestures = load_encoder(encoder), Bank.open(bank)
    for cue in cued:
        gestures.clip(cue.name, cue.hand)
    bases, training = find_clips(base), find_clips(train)

    warnings, corpus_run = [], None
    if data is not None:
        corpus_run = run_on_corpus(model, Path(data), speakers, seed, device, set, progress)
        sets, warnings = (
            {_unused(corpus_run.name, sets): corpus_run.made} | sets,
            corpus_run.warnings,
        )
        real_sets = real_sets or {"real": corpus_run.real}
    sets, real_sets, unpaired = with_audio(sets, real_sets, audio)
    columns = {
        name: _unused("real" if len(real_sets) == 1 else f"real {name}", sets) for name in real_sets
    }
    clips = sets | {columns[name]: takes for name, takes in real_sets.items()}

    arms = _training_arms(training, progress) if training else None
    measurer = Measurer(fgd_encoder if real_sets else None, arms, gestures, warnings + unpaired)
    samples, done, total = {}, count(1), sum(map(len, clips.values()))
    for name, takes in clips.items():
        samples[name] = measurer.measure(
            takes,
            cued if name in sets else (),
            bases if name in sets else (),
            lambda: progress("Scoring", next(done) / total),
        )

    references = {name: samples[column] for name, column in columns.items()}
    evaluation = Evaluation(
        {name: score(own, references) for name, own in samples.items()},
        fgd_encoder.name if real_sets else None,
        measurer.warnings,
    )
    if corpus_run and save:
        corpus_run.save(Path(save))
    if report:
        write_report(Path(report), evaluation, clips, samples, progress)
    return evaluation


def _check_inputs(has_motion: bool, data: PathLike | None, for_model: Mapping[str, object]) -> None:
    if data is None:
        for name in (name for name, value in for_model.items() if value):
            raise GesticulateError(f"{name} is for scoring a model on a corpus: give data too")
        if not has_motion:
            raise GesticulateError("name the motion to score, before any option, or give data")


def _check_outputs(save: PathLike | None, report: PathLike | None) -> None:
    if report and Path(report).suffix.lower() == ".html":
        raise GesticulateError(f"a report is a folder: name one, such as {Path(report).stem}")
    if (
        save
        and report
        and Path(report).resolve() in (Path(save).resolve(), *Path(save).resolve().parents)
    ):
        raise GesticulateError("save and report need a folder each")
    for folder in filter(None, (save, report)):
        check_vacant(Path(folder))


def _training_arms(clips: Sequence[LazyClip], progress: Progress) -> list[Floats]:
    arms = []
    for done, clip in enumerate(clips, 1):
        if clip.split in (None, "train") and len(motion := clip.read()) >= likeness.WINDOW:
            arms.append(likeness.arms(Trace(motion)))
        progress("Reading the training data", done / len(clips))
    return arms


def _unused(name: str, taken: Mapping[str, object]) -> str:
    return _unused(f"{name}'", taken) if name in taken else name
