"""Every feature through every interface, on small and large inputs, as a Markdown table.

    python benchmarks/features.py [--avatar FILE] [--model DIR] [--slow] [--only TEXT] [-o FILE]

It takes under three minutes on two idle cores. `--slow` adds what needs Blender or Whisper.
"""

import argparse
import asyncio
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import psutil
import soundfile
from speed import seconds_for

import gesticulate
from gesticulate.audio.prosody import RATE
from gesticulate.audio.source import Audio
from gesticulate.files import DEMO_SPEECH
from gesticulate.server.client import connect

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from served import Server, serving

SMALL, MEDIUM, LARGE = 5, 20, 300
LINES, LINE_SECONDS = 500, 3
CUES = ("wave", "shrug", "nod", "thumbs_up")
VOICE = Audio.open(DEMO_SPEECH).samples(RATE)
WORDS = DEMO_SPEECH.with_suffix(".txt").read_text(encoding="utf-8").split()
CLIENT = httpx.Client(timeout=600, trust_env=False)
COLUMNS = ("Python", "Command", "HTTP", "WebSocket")

Work = Callable[[], object]


@dataclass(frozen=True)
class Job:
    name: str
    seconds: float | None
    """Of speech or motion."""
    python: Work | None = None
    command: tuple[object, ...] | None = None
    http: Work | None = None
    socket: Work | None = None
    before: Work = lambda: None
    """Makes its inputs, and is not timed."""


@cache
def speech(seconds: int) -> Path:
    soundfile.write(path := Path(f"{seconds}.wav"), np.resize(VOICE, RATE * seconds), RATE)
    return path


def subtitles(seconds: int) -> Path:
    """The voice's words, each time that it is repeated."""
    period, entries = len(VOICE) / RATE, ["WEBVTT"]
    for start in np.arange(0, seconds - 1, period):
        end = min(start + period, seconds)
        times = (f"{int(t // 60):02}:{t % 60:06.3f}" for t in (start, end))
        words = WORDS[: round(len(WORDS) * (end - start) / period)]
        entries.append(f"{' --> '.join(times)}\n{' '.join(words)}")
    (path := Path(f"{seconds}.vtt")).write_text("\n\n".join(entries) + "\n", encoding="utf-8")
    return path


def cues(seconds: int) -> list[str]:
    return [f"{CUES[n % len(CUES)]}@{at}" for n, at in enumerate(range(2, seconds, 5))]


@dataclass(frozen=True)
class Bench:
    model: gesticulate.Model
    server: Server
    options: argparse.Namespace

    def jobs(self) -> Iterator[Job]:
        yield Job("`--help`", None, command=("--help",))
        yield Job("Load the model", None, partial(gesticulate.load, self.options.model))
        avatar = self.options.avatar or self.motion(1, "glb")
        for seconds in (SMALL, LARGE):
            make = partial(self.generation, seconds)
            for suffix in ("npz", "glb", "vrma", "bvh"):
                yield make(f"Speech to .{suffix}", suffix)
            yield make("Speech to .glb on an avatar", "glb", avatar=avatar)
            yield make("With a cue every 5 s", "npz", cues=cues(seconds))
            words = subtitles(seconds)
            yield make("With gestures for subtitles", "npz", transcript=words, gestures="auto")
            for suffix in ("bvh", "glb", "vrma"):
                yield self.conversion(f"Import .{suffix}", seconds, suffix, "npz")
            yield self.conversion(".npz to .bvh at 120 fps", seconds, "npz", "bvh", fps=120)
            yield self.evaluation(seconds)
            yield self.preparation(seconds)
        for seconds in (SMALL, MEDIUM):
            yield self.generation(seconds, "Speech to .html", "html")
            yield self.streaming(seconds)
        yield self.generation(SMALL, "Speech to .mp4", "mp4")
        yield self.folder()
        yield self.training_step()
        if self.options.slow:
            yield self.generation(MEDIUM, "Speech to .mp4", "mp4")
            for seconds in (SMALL, MEDIUM):
                yield self.generation(seconds, "Speech to .fbx", "fbx")
                yield self.conversion("Import .fbx", seconds, "fbx", "npz")
                yield self.generation(seconds, "With gestures, by Whisper", "npz", gestures="auto")

    def motion(self, seconds: int, suffix: str) -> Path:
        if not (path := Path(f"{seconds}.{suffix}")).exists():
            self.model.generate(speech(seconds)).save(path)
        return path

    def generation(self, seconds: int, name: str, suffix: str, **options: Any) -> Job:
        source, output = speech(seconds), f"out.{suffix}"
        fields = {"cue" if key == "cues" else key: value for key, value in options.items()}
        files = {key: value for key, value in fields.items() if isinstance(value, Path)}

        def post() -> None:
            uploads = {k: (v.name, v.read_bytes()) for k, v in (files | {"speech": source}).items()}
            data = {k: v for k, v in fields.items() if k not in files} | {"format": suffix}
            address = f"{self.server.url}/v1/generate"
            CLIENT.post(address, data=data, files=uploads).raise_for_status()

        python = partial(gesticulate.generate, source, output, model=self.model, **options)
        flags = _flags(fields | {"model": self.options.model})
        return Job(name, seconds, python, ("generate", source, "-o", output, *flags), post)

    def streaming(self, seconds: int) -> Job:
        """Pushed all at once. `live.py` measures audio that comes in real time."""
        pcm = soundfile.read(speech(seconds), dtype="int16")[0].tobytes()

        async def converse() -> None:
            async with connect(self.server.stream_url, rig="vrm", idle=False) as live:
                await live.push(pcm)
                await live.send("finish")
                async for _ in live:
                    pass

        job = self.generation(seconds, "As a stream, 0.1 s ahead", "npz", lookahead=0.1)
        return replace(job, socket=lambda: asyncio.run(converse()))

    def conversion(self, name: str, seconds: int, given: str, made: str, **options: Any) -> Job:
        source, output = f"{seconds}.{given}", f"out.{made}"
        return Job(
            name,
            seconds,
            lambda: gesticulate.Motion.load(source).save(output, **options),
            ("convert", source, output, *_flags(options)),
            before=partial(self.motion, seconds, given),
        )

    def evaluation(self, seconds: int) -> Job:
        motion, options = f"{seconds}.npz", {"audio": [speech(seconds)], "real": [f"{LARGE}.npz"]}
        return Job(
            "Evaluate, with FGD",
            seconds,
            partial(gesticulate.evaluate, [motion], **options),
            ("evaluate", motion, *_flags(options)),
            before=lambda: (self.motion(seconds, "npz"), self.motion(LARGE, "npz")),
        )

    def corpus(self, seconds: int) -> Path:
        (folder := Path(f"corpus{seconds}")).mkdir(exist_ok=True)
        for path in (speech(seconds), self.motion(seconds, "npz")):
            shutil.copy(path, folder)
        return folder

    def preparation(self, seconds: int) -> Job:
        corpus = f"corpus{seconds}"  # each run gets a new output, or it would only resume
        return Job(
            "Prepare data",
            seconds,
            lambda: gesticulate.prepare(corpus, Path(tempfile.mkdtemp(dir="."), "data")),
            ("data", "prepare", corpus, "-o", f"prepared{seconds}"),
            before=partial(self.corpus, seconds),
        )

    def folder(self) -> Job:
        def write_lines() -> None:
            Path("lines").mkdir()
            for line, samples in enumerate(np.resize(VOICE, (LINES, LINE_SECONDS * RATE))):
                soundfile.write(f"lines/{line}.wav", samples, RATE)

        flags = _flags({"format": "glb", "model": self.options.model})
        return Job(
            f"{LINES} lines of {LINE_SECONDS} s to .glb",
            LINES * LINE_SECONDS,
            partial(gesticulate.generate, "lines", "clips", format="glb", model=self.model),
            ("generate", "lines", "-o", "clips", *flags),
            before=write_lines,
        )

    def training_step(self) -> Job:
        @cache
        def step() -> Work:
            from training import training_step

            gesticulate.prepare(self.corpus(MEDIUM), "examples")
            (work := training_step(Path("examples"), self.model.preset)[0])()
            return work

        return Job("A training step", None, lambda: step()(), before=step)


def _flags(options: dict[str, Any]) -> list[object]:
    listed = {k: v if isinstance(v, list) else [v] for k, v in options.items() if v is not None}
    return [part for key, values in listed.items() for v in values for part in (f"--{key}", v)]


class Peak:
    """The most memory that a process and its children hold while the block runs."""

    def __init__(self, pid: int) -> None:
        self.megabytes, self._process, self._over = 0, psutil.Process(pid), threading.Event()
        self._thread = threading.Thread(target=self._watch)

    def __enter__(self) -> Peak:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._thread.join()

    def _watch(self) -> None:
        while not self._over.wait(0.04):
            with suppress(psutil.Error):
                family = [self._process, *self._process.children(recursive=True)]
                held = sum(process.memory_info().rss for process in family)
                self.megabytes = max(self.megabytes, held >> 20)


def run_command(arguments: tuple[object, ...]) -> tuple[float, int]:
    command, start = (
        [sys.executable, "-m", "gesticulate", *map(str, arguments)],
        time.perf_counter(),
    )
    pipes: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as process, Peak(process.pid) as peak:
        complaint = process.communicate()[1]
        seconds = time.perf_counter() - start
    if process.returncode:
        raise RuntimeError(f"{command} failed: {complaint}")
    return seconds, peak.megabytes


def row(job: Job, server: Server) -> str:
    job.before()
    python = job.python and seconds_for(job.python, patience=0.4)
    command, memory = run_command(job.command) if job.command else (None, None)
    with Peak(server.pid) as serving_peak:
        served = [work and seconds_for(work, patience=0.4) for work in (job.http, job.socket)]
    times = [f"{seconds:.3f}" if seconds else "" for seconds in (python, command, *served)]
    sizes = memory, serving_peak.megabytes if any(served) else None
    cells = job.name, job.seconds, *times, *sizes
    return "| " + " | ".join(str(cell or "") for cell in cells) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    absolute = {"type": lambda path: Path(path).resolve()}
    parser.add_argument("--avatar", **absolute, help="a character, if not the mannequin")
    parser.add_argument("--model", **absolute, help="a folder, if not the shipped model")
    parser.add_argument("--slow", action="store_true", help="also FBX, Whisper and a longer video")
    parser.add_argument("--only", default="", help="the jobs with this in their names")
    parser.add_argument("-o", "--output", **absolute, help="also write the table here")
    options = parser.parse_args()

    titles = "Job", "Input (s)", *(f"{name} (s)" for name in COLUMNS), "Command (MB)", "Server (MB)"
    table = ["| " + " | ".join(titles) + " |", "|---|" + "--:|" * (len(titles) - 1)]
    print(*table, sep="\n")
    with (
        serving(*_flags({"model": options.model})) as server,
        tempfile.TemporaryDirectory() as scratch,
        chdir(scratch),
    ):
        for job in Bench(gesticulate.load(options.model), server, options).jobs():
            if options.only in job.name:
                table.append(row(job, server))
                print(table[-1], flush=True)
    if options.output:
        options.output.write_text("\n".join([*table, ""]), encoding="utf-8")


if __name__ == "__main__":
    main()
