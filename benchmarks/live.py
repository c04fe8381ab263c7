"""How late live poses are, with audio paced in real time.

    python benchmarks/live.py [python] [socket] [cue] [crowd] [upload] [hour] [--seconds 12]

A pose's latency runs from the moment of its own time in the audio, which is sent in 20 ms packets,
to the moment that the client has parsed it. Clients and server share the machine: keep it idle.
"""

import argparse
import asyncio
import sys
import time
from collections import deque
from collections.abc import AsyncIterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import numpy as np
import psutil
import soundfile

import gesticulate
from gesticulate.audio.source import Audio
from gesticulate.body.smplx import FPS, SMPLX
from gesticulate.cli.demo import SPEECH
from gesticulate.devices import onnx_threads
from gesticulate.server.client import Live, connect
from gesticulate.server.limits import LIMITS
from gesticulate.server.stream.timeline import CHANGE_SECONDS

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from served import Server, serving

RATE, PACKET_SECONDS = 16_000, 0.02
VISIBLE_DEGREES = 1
BESIDE_UPLOADS = 4
VOICE = (Audio.open(SPEECH).samples(RATE).clip(-1, 1) * 32767).astype("<i2")


def speech(seconds: float, start: float = 0) -> bytes:
    first = round(start * RATE)
    return VOICE[np.arange(first, first + round(seconds * RATE)) % len(VOICE)].tobytes()


async def packets(pcm: bytes, began: float) -> AsyncIterator[bytes]:
    """Each as soon as a microphone would have it."""
    size = 2 * round(PACKET_SECONDS * RATE)
    for stop in range(size, len(pcm) + 1, size):
        await asyncio.sleep(began + stop / 2 / RATE - time.perf_counter())
        yield pcm[stop - size : stop]


def report(
    name: str, seconds: list[float], target: int, unit: str = "poses", share: int = 99
) -> None:
    middle, late, worst = 1000 * np.percentile(seconds, [50, share, 100], method="higher")
    print(
        f"{name}: {share}% within {late:.0f} ms, which {'meets' if late <= target else 'MISSES'} "
        f"{target} ms; median {middle:.0f}, worst {worst:.0f}, of {len(seconds):,} {unit}"
    )


async def python(_: Server, options: argparse.Namespace) -> None:
    stream, latencies = gesticulate.load(options.model).stream(lookahead=options.lookahead), []
    began, cpu = time.perf_counter(), time.process_time()
    async for packet in packets(speech(options.seconds), began):
        motion = stream.push(packet)
        latencies += list(time.perf_counter() - began - motion.start - np.arange(len(motion)) / FPS)
    report("stream.push", latencies, 120)
    print(f"  CPU: {1000 * (time.process_time() - cpu) / options.seconds:.0f} ms a second")


def spoken_latencies(received: list[tuple[float, dict]]) -> list[float]:
    """From messages, each with the time since the audio began. Listening has no latency."""
    poses = [(came, message) for came, message in received if message["type"] == "poses"]
    times = np.concatenate([each["start"] + np.arange(each["frames"]) / FPS for _, each in poses])
    arrivals = np.concatenate([np.full(each["frames"], came) for came, each in poses])
    starts, ends = (
        [message for _, message in received if message["type"] == kind]
        for kind in ("utterance", "listening")
    )
    latencies = []
    for start, end in zip(starts, ends, strict=True):
        spoken = (times > start["start"] - 1e-6) & (times < end["start"] - 1e-6)
        latencies += list((arrivals - (times - start["start"] + start["sample"] / RATE))[spoken])
    return latencies


async def speaker(live: Live, pcm: bytes, began: float) -> list[float]:
    async def talk() -> None:
        async for packet in packets(pcm, began):
            await live.push(packet)
        await live.send("finish")

    talking, received = asyncio.create_task(talk()), []
    async for message in live:
        brief = {key: message.get(key) for key in ("type", "start", "sample")}
        frames = len(message.get("root", ()))
        received.append((time.perf_counter() - began, brief | {"frames": frames}))
    await talking
    latencies = spoken_latencies(received)
    assert len(latencies) > 0.99 * FPS * len(pcm) / 2 / RATE - 1, "poses are missing"
    return latencies


def rig_of(kind: str, seed: int) -> str | dict:
    if kind != "own":
        return kind
    offsets = SMPLX.offsets * (1, 1.1 + seed / 100, 1)  # no two share their retargeting
    return {"names": SMPLX.names, "parents": SMPLX.parents, "translations": offsets.tolist()}


async def speakers(
    server: Server, options: argparse.Namespace, count: int, name: str, target: int
) -> None:
    """They begin at odd moments, as strangers would, once all of them are connected."""
    connected = asyncio.Barrier(count + 1)

    async def call(seed: int) -> list[float]:
        start = {"rig": rig_of(options.rig, seed), "seed": seed, "lookahead": options.lookahead}
        pcm, delay = speech(options.seconds, seed), np.random.default_rng(seed).uniform(0.2, 0.7)
        async with connect(server.stream_url, **start) as live:
            waiting = asyncio.create_task(connected.wait())
            while not waiting.done():
                await anext(live)
            return await speaker(live, pcm, time.perf_counter() + delay)

    def meters() -> np.ndarray:
        served = sum(psutil.Process(server.pid).cpu_times()[:2])
        return np.array([served, time.process_time(), time.perf_counter()])

    async with asyncio.TaskGroup() as group:
        calls = [group.create_task(call(seed)) for seed in range(count)]
        await connected.wait()
        before = meters()
        if count == options.streams:
            await asyncio.sleep(options.seconds / 2)
            await one_more(server)
    served, own, wall = meters() - before
    report(name, [latency for each in calls for latency in each.result()], target)
    print(f"  cores in use: {served / wall:.2f} by the server, {own / wall:.2f} by its clients")
    print(f"  the server's CPU: {1000 * served / count / options.seconds:.0f} ms a stream-second")


async def one_more(server: Server) -> None:
    try:
        async with connect(server.stream_url):
            print("a stream past capacity: ADMITTED")
    except gesticulate.GesticulateError as refusal:
        print(f"a stream past capacity is refused: {refusal}")


async def socket(server: Server, options: argparse.Namespace) -> None:
    await speakers(server, options, 1, "one stream through the WebSocket", 150)


async def crowd(server: Server, options: argparse.Namespace) -> None:
    await speakers(server, options, options.streams, f"{options.streams} streams", 200)


def keep_uploading(url: str, wav: Path, seconds: float) -> int:
    """How many were turned into a GLB."""
    count, end = 0, time.perf_counter() + seconds
    while time.perf_counter() < end:
        with wav.open("rb") as file:
            httpx.post(f"{url}/v1/generate", files={"speech": file}, timeout=600).raise_for_status()
        count += 1
    return count


async def upload(server: Server, options: argparse.Namespace) -> None:
    """The longest speech that the server takes, in stereo at 48 kHz, again and again."""
    samples = np.frombuffer(speech(LIMITS.speech_seconds - 1), "<i2").repeat(3)
    with TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as pool:
        soundfile.write(wav := Path(folder, "long.wav"), np.stack([samples] * 2, axis=1), 3 * RATE)
        pool.submit(speech, 0).result()  # the process is up before the streams begin
        made = pool.submit(keep_uploading, server.url, wav, options.seconds)
        name = f"{BESIDE_UPLOADS} streams beside uploads"
        await speakers(server, options, BESIDE_UPLOADS, name, 200)
        print(f"  files of {wav.stat().st_size / 1e6:.0f} MB made into GLBs: {made.result()}")


async def cue_delay(server: Server, options: argparse.Namespace, name: str) -> float:
    """From sending a cue until a frame that it has visibly changed has both come and is due."""
    async with connect(server.stream_url, lookahead=options.lookahead) as live:
        await live.push(speech(1.5))
        await live.send("flush")
        uncued = []
        while len(uncued) < 1.5 * FPS:
            uncued += (await anext(live)).get("rotations", ())
        # Playback is put at the worst moment: just too late for the cue to change a frame sooner.
        sent, asked = 0.5 - CHANGE_SECONDS, time.perf_counter()
        await live.send("cue", name=name, now=sent)
        async for message in live:
            first = round(message["start"] * FPS) if message["type"] == "poses" else 0
            frames = zip(message.get("rotations", ()), uncued[first:], strict=False)
            for frame, (new, old) in enumerate(frames, first):
                if np.abs(np.vecdot(new, old)).min() < np.cos(np.radians(VISIBLE_DEGREES / 2)):
                    return max(frame / FPS - sent, time.perf_counter() - asked)
            if time.perf_counter() > asked + 2:
                break
    return np.inf


async def cue(server: Server, options: argparse.Namespace) -> None:
    names = [entry.name for entry in gesticulate.list_gestures()]
    delays = [await cue_delay(server, options, name) for name in names]
    report(f"a cue turns a joint by {VISIBLE_DEGREES} degree", delays, 300, "gestures", 100)
    print(f"  the slowest: {names[np.argmax(delays)]}")


async def hour(server: Server, options: argparse.Namespace) -> None:
    """As fast as the server goes, with a cue every ten seconds."""
    process, frames, recent = psutil.Process(server.pid), 0, deque(maxlen=60 * FPS)
    elbow, tens = SMPLX.names.index("right_elbow"), round(6 * options.minutes)
    async with connect(server.stream_url, idle=False, lookahead=options.lookahead) as live:
        for ten in range(tens):
            await live.send("cue", name="shrug", at=10 * ten + 5, now=10 * ten)
            await live.push(speech(10, 10 * ten))
            await live.send("flush")
            while frames < 10 * (ten + 1) * FPS:
                if (message := await anext(live))["type"] == "poses":
                    frames = round(message["start"] * FPS) + len(message["root"])
                    pairs = zip(message["root"], message["rotations"], strict=True)
                    recent.extend([*root, *turns[elbow]] for root, turns in pairs)
            if (ten + 1) % max(tens // 12, 1) == 0:
                roots, turns = np.split(np.array(recent), [3], axis=1)
                steps = 2 * np.arccos(np.abs(np.vecdot(turns[1:], turns[:-1])).clip(0, 1))
                print(
                    f"{(ten + 1) / 6:.1f} min: {process.memory_info().rss / 1e6:.0f} MB, "
                    f"{frames - 10 * (ten + 1) * FPS:+} frames against the audio, hips "
                    f"{100 * np.hypot(*roots[:, ::2].T).max():.0f} cm from home and "
                    f"{100 * roots[:, 1].mean():.0f} cm up, elbow at "
                    f"{np.degrees(steps.mean()) * FPS:.0f} degrees a second"
                )


def main() -> None:
    usual = [python, socket, cue, crowd, upload]
    runs = {run.__name__: run for run in (*usual, hour)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("runs", nargs="*", help=f"of {', '.join(runs)}; else all but hour")
    parser.add_argument("--seconds", type=float, default=12, help="of each run in real time")
    parser.add_argument("--minutes", type=float, default=60, help="of the long stream")
    parser.add_argument("--streams", type=int, default=20)
    parser.add_argument("--lookahead", type=float, default=0.1)
    parser.add_argument("--rig", choices=["smplx", "vrm", "own"], default="vrm")
    parser.add_argument("--model", help="a folder, if not the shipped model")
    options = parser.parse_args()
    if unknown := set(options.runs) - set(runs):
        parser.error(f"there is no run called {', '.join(unknown)}")
    print(f"threads for the network: {onnx_threads() or psutil.cpu_count()}")
    model = ["--model", options.model] if options.model else []
    with serving("--max-streams", options.streams, *model) as server:
        for run in [runs[name] for name in options.runs] or usual:
            asyncio.run(run(server, options))


if __name__ == "__main__":
    main()
