"""Measure Joint Motion Integration against the same seed with no cue.

python benchmarks/cues.py SPEECH [--clips FOLDER] [--model MODEL]
"""

import argparse
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile
from clearance import depth

import gesticulate
from gesticulate.body.interpolation import blend
from gesticulate.body.rotations import matrix_to_rotvec, rotvec_to_matrix
from gesticulate.body.smplx import FEET, FPS, SMPLX
from gesticulate.constraints.gestures import LONGEST_RAMP
from gesticulate.cues.activity import own_turns
from gesticulate.cues.bank import Bank
from gesticulate.cues.gestures import add_gesture
from gesticulate.cues.joints import ARM, LEGS
from gesticulate.evaluation.movement import jerk
from gesticulate.evaluation.trace import Trace, rate
from gesticulate.representation.channels import PLANTED

PAPER = {"strength": 0.65, "ramp": 10, "anchored_steps": 0}
VARIANTS = {
    "the model's settings": {},
    "last step only": {"last_step_only": True},
    "the paper's settings": PAPER,
    "the paper's, last step only": PAPER | {"last_step_only": True},
    "all joints": {"all_joints": True},
}
TARGETS = {
    "closer to the source, laid on the speaker (times)": (3, np.inf),
    "closer to the source, as recorded, upright frame (times)": (3, np.inf),
    "closer to the source, as recorded (times)": (3, np.inf),
    "other joints, mean (cm)": (0, 3),
    "other joints, worst joint and frame (cm)": (0, 3),
    "two seconds away, worst joint and frame (cm)": (0, 3),
    "jerk, over the larger of base and source": (0, 1.25),
    "jerk on the ramps (m/s^3)": None,
    "slide of planted feet, over the base's (cm/s)": (-np.inf, 1),
    "a hand's depth in the body, over the base's (cm)": (-np.inf, 1),
}
MARGIN = 3 * FPS


def trace(animation):
    return Trace(gesticulate.Motion.from_animation(animation))


def in_pelvis(animation, upright=False):
    """Positions in the pelvis's frame; if `upright`, that takes its heading but not its tilt."""
    own = trace(animation)
    if not upright:
        return own.body
    pelvis = own.turns[:, 0]
    heading = np.arctan2(-pelvis[:, 2, 0], pelvis[:, 0, 0])[:, None] * (0, 1, 0)
    return own.body @ pelvis.mT @ rotvec_to_matrix(heading)


def laid_on(base, clip):
    """`base`, as long as the clip, with the clip's rotations for the active joints."""
    turns, own = rotvec_to_matrix(base.rotations), own_turns(clip.animation)
    posture = blend(turns[0], turns[-1], np.linspace(0, 1, len(base))[:, None, None])
    own[:, clip.riding] = (own @ own[0].mT @ posture)[:, clip.riding]
    turns[:, list(clip.joints)] = own[:, list(clip.joints)]
    return replace(base, rotations=matrix_to_rotvec(turns))


def measure(whole_base, whole_cued, clip, ramp):
    """The figures of `TARGETS`, for a clip that starts `MARGIN` frames in."""
    length, source = len(clip.animation), clip.animation
    during, ramp = slice(MARGIN, MARGIN + length), int(min(ramp, LONGEST_RAMP * length))
    base, cued = (
        replace(each, rotations=each.rotations[during], root=each.root[during])
        for each in (whole_base, whole_cued)
    )

    def closer(source, upright=False):
        ours, *others = (
            in_pelvis(each, upright)[ramp:-ramp, list(clip.joints)] for each in (cued, base, source)
        )
        to_base, to_source = (np.linalg.norm(ours - each, axis=-1).mean() for each in others)
        return to_base / max(to_source, 1e-4)

    moved = 100 * np.linalg.norm(in_pelvis(whole_cued) - in_pelvis(whole_base), axis=-1)
    free = [joint for joint in range(len(SMPLX)) if clip.joints.isdisjoint(SMPLX.lineage(joint))]
    far = np.vstack([moved[: MARGIN - 2 * FPS], moved[during.stop + 2 * FPS :]])
    ramps = np.r_[MARGIN - 2 : MARGIN + ramp + 2, during.stop - ramp - 2 : during.stop + 2]
    traces = trace(base), trace(cued), trace(source)
    base_feet, cued_feet, source_feet = (rate(each.world[:, FEET]) for each in traces)
    base_jerk, cued_jerk, source_jerk = (jerk(each).mean() for each in traces)
    planted = base_feet < PLANTED
    if not clip.joints.isdisjoint(LEGS):
        planted &= source_feet < PLANTED
    depths = [
        depth(cued, side).max() - depth(base, side).max().clip(0)
        for side, arm in ARM.items()
        if arm[2] in clip.joints
    ]
    return [
        closer(laid_on(base, clip)),
        closer(source, upright=True),
        closer(source),
        moved[during, free].mean(),
        moved[:, free].max(),
        far.max(),
        cued_jerk / max(base_jerk, source_jerk),
        jerk(trace(whole_cued))[ramps].mean(),
        100 * (cued_feet - base_feet)[planted].mean(),
        100 * max([0, *depths]),
    ]


def excerpt(speech, start, seconds):
    samples, rate = speech
    return np.take(
        samples, range(start * rate, int((start + seconds) * rate)), 0, mode="wrap"
    ), rate


def survey(model, speech, names, folder):
    """Each gesture in turn, on its own stretch of the speech and with its own seed."""
    bank, rows = Bank.open(folder), {variant: [] for variant in VARIANTS}
    for seed, name in enumerate(names):
        clip = bank.clip(name)
        heard = excerpt(speech, seed, (len(clip.animation) + 2 * MARGIN) / FPS)
        base = model.generate(heard, seed=seed).animation
        cues = [gesticulate.Cue(name, at=(MARGIN + round(clip.stroke * FPS)) / FPS)]
        for variant, changes in VARIANTS.items():
            cued = model.generate(heard, seed=seed, cues=cues, bank=folder, set=changes).animation
            ramp = model.preset.changed(changes).integration.ramp
            rows[variant].append(measure(base, cued, clip, ramp))
    return {variant: np.array(figures) for variant, figures in rows.items()}


def report(title, names, results):
    print(f"\n## {title} ({len(names)})\n\nMedians, and how many meet the target.\n")
    print("| | " + " | ".join(results) + " |\n" + "|---" * (len(results) + 1) + "|")
    misses = []
    for column, (figure, target) in enumerate(TARGETS.items()):
        cells = []
        for variant, figures in results.items():
            values = figures[:, column]
            cells.append(f"{np.median(values):.2f}")
            if target:
                met = (target[0] <= values) & (values <= target[1])
                cells[-1] += f" ({met.sum()})"
                if not VARIANTS[variant] and not met.all():
                    missed = (f"{names[k]} {values[k]:.2f}" for k in np.flatnonzero(~met))
                    misses.append(f"- {figure}: {', '.join(missed)}")
        print(f"| {figure} | " + " | ".join(cells) + " |")
    print("\nMisses with the model's settings:", *misses, sep="\n")
    ramps = {
        name: figures[:, list(TARGETS).index("jerk on the ramps (m/s^3)")]
        for name, figures in results.items()
    }
    for each, last in (
        ("the model's settings", "last step only"),
        ("the paper's settings", "the paper's, last step only"),
    ):
        ratio = ramps[each] / ramps[last]
        print(f"Ramps' jerk, {each} over {last}: {ratio.mean():.3f}, lower in {(ratio < 1).sum()}")


def timing(model, speech, names):
    minute = excerpt(speech, 0, 60)
    cues = [gesticulate.Cue(name, at=1.5 + 3 * k) for k, name in enumerate(names[:20])]

    def seconds(cues):
        began = time.process_time()
        model.generate(minute, cues=cues)
        return time.process_time() - began

    seconds([])
    first = seconds(cues)
    plain, cued = np.median([(seconds([]), seconds(cues)) for _ in range(25)], axis=0)
    print(f"A minute takes {plain:.3f} s of CPU time. Twenty cues add {cued / plain - 1:.1%},")
    print(f"and {first / plain - 1:.1%} on their first use, when their clips are built.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("speech", type=Path)
    parser.add_argument("--clips", type=Path, help="a folder of BVH gestures")
    parser.add_argument("--model", default="compact")
    args = parser.parse_args()
    model, speech = gesticulate.load(args.model), soundfile.read(args.speech, dtype="float32")

    names = [entry.name for entry in Bank.open().entries]
    timing(model, speech, names)
    report("Built-in gestures", names, survey(model, speech, names, None))
    if args.clips:
        with tempfile.TemporaryDirectory() as folder:
            paths = sorted(args.clips.glob("*.bvh"))
            for path in paths:
                add_gesture(path, name=path.stem, bank=folder)
            names = [path.stem for path in paths]
            report("Recorded clips", names, survey(model, speech, names, folder))


if __name__ == "__main__":
    main()
