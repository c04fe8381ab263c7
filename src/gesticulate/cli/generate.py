from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from gesticulate.cli import options as shared
from gesticulate.cli.display import complain, progress_bar


def _text(metavar: str, help: str) -> Any:
    return Option(metavar=metavar, help=help)


def _flag(name: str, help: str) -> Any:
    return Option(name, help=help)


def generate(
    speech: Annotated[
        list[Path], Argument(metavar="SPEECH...", help="Audio or video files, or folders of audio.")
    ],
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            help="A .npz, .bvh, .glb, .vrma, .fbx, .csv, .mp4 or .html file, or a folder.",
        ),
    ],
    format: Annotated[
        str | None, _text("SUFFIX", "Write this kind of file for each input.")
    ] = None,
    seed: Annotated[
        int | None, _text("N", "The same seed gives the same motion. By default, from the sound.")
    ] = None,
    takes: Annotated[int, _text("N", "Write so many alternatives: NAME_take1 and on.")] = 1,
    skip_done: Annotated[bool, _flag("--skip-done", "Leave clips that are up to date.")] = False,
    overwrite: Annotated[
        bool, _flag("--overwrite", "With --format, replace even files that you made or edited.")
    ] = False,
    table: Annotated[
        Path | None, _text("CSV|XLSX", "Each line's own mood, energy, style, seed, look and cues.")
    ] = None,
    model: shared.ModelName = None,
    device: Annotated[str, _text("NAME", "cpu, or one of torch's, such as cuda.")] = "cpu",
    style: Annotated[str | None, _text("NAME", "One of the model's styles.")] = None,
    energy: Annotated[float, _text("0..2", "From nearly still to emphatic.")] = 1,
    mood: Annotated[
        str, _text("NAME[:0..1]", "auto, from the voice; or neutral, happy, sad or angry.")
    ] = "auto",
    in_place: Annotated[bool, _flag("--in-place", "Keep the root and the feet still.")] = False,
    planted: Annotated[bool, _flag("--planted", "Shift weight, but take no step.")] = False,
    rest_ends: Annotated[bool, _flag("--rest-ends", "Start and end in the rest pose.")] = False,
    continue_from: Annotated[Path | None, _text("MOTION", "Go on from its last poses.")] = None,
    look_at: Annotated[
        list[str] | None, _text("X,Y,Z[@SECONDS]", "Look there, from that time on; repeatable.")
    ] = None,
    pose: Annotated[
        str | None, _text("sit|MOTION", "A base pose: seated, or a first frame.")
    ] = None,
    keep: Annotated[list[str] | None, _text("PARTS", "Joints that stay in the pose.")] = None,
    retake: Annotated[Path | None, _text("MOTION", "Make part of this clip anew.")] = None,
    between: Annotated[str | None, _text("A:B", "The seconds to retake.")] = None,
    lookahead: Annotated[
        float | None, _text("SECONDS", "Make it as a live stream would, hearing so far ahead.")
    ] = None,
    cue: Annotated[list[str] | None, _text("NAME@SECONDS", "Make a gesture; repeatable.")] = None,
    cues: shared.CueFile = None,
    save_cues: Annotated[Path | None, _text("FILE", "Write the cues that were used.")] = None,
    transcript: Annotated[
        Path | None, _text("FILE|DIR", "TextGrid, SRT, VTT, Whisper JSON, or text with [tags].")
    ] = None,
    gestures: Annotated[str, _text("off|auto|llm", "Choose gestures for the words.")] = "off",
    bank: shared.OwnBank = None,
    llm_url: Annotated[str | None, _text("URL", "An OpenAI-compatible endpoint.")] = None,
    llm_model: Annotated[str | None, _text("NAME", "The language model to ask there.")] = None,
    steps: Annotated[int | None, _text("N", "Denoising steps.")] = None,
    sampler: Annotated[str | None, _text("NAME", "ddim, ddpm or dpm-solver-2.")] = None,
    guidance: Annotated[float | None, _text("W", "Classifier-free guidance; 1 is none.")] = None,
    set: shared.Set = None,
    avatar: shared.Avatar = None,
    animation_only: shared.AnimationOnly = False,
    close_up: shared.CloseUp = False,
    fps: shared.Fps = None,
    exclude: shared.Exclude = None,
    map: shared.Map = None,
) -> None:
    """Make gestures for recorded speech."""
    keywords = dict(locals())  # each option is a keyword of the same name
    from gesticulate.batch.maker import Outcome
    from gesticulate.batch.run import generate

    def report(outcome: Outcome) -> None:
        if outcome.error:
            complain(outcome.error)
        elif gestures != "off":
            print(f"# {outcome.line.speech}", *outcome.cues, sep="\n")

    keywords["cues"] = [*filter(None, [cues]), *(keywords.pop("cue") or ())]
    keywords["set"] = shared.parse_settings(set)
    with progress_bar() as progress:
        generate(**keywords, progress=progress, report=report)
