"""How late live poses are, with audio paced in real time, and how a long stream holds up.

    python benchmarks/live.py [python] [socket] [crowd] [upload] [cue] [hour] [--seconds 60]

A pose's latency runs from the moment of its own time in the audio, which is sent in 20 ms packets,
to the moment that the client has parsed it. Client and server share the machine: keep it idle.
"""

import argparse
import asyncio
import io
import multiprocessing
import sys
import time
from collections import deque
from collections.abc import AsyncIterator
from pathlib import Path

import httpx
import numpy as np
import psutil
import soundfile

import gesticulate
from gesticulate.audio.source import Audio
from gesticulate.body.smplx import FPS, SMPLX
from gesticulate.cli.demo import SPEECH
from gesticulate.server.client import Live, connect
from gesticulate.server.limits import LIMITS

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from served import Server, serving

RATE, PACKET_SECONDS = 16_000, 0.02
VISIBLE_DEGREES = 1
VOICE = (Audio.open(SPEECH).samples(RATE).clip(-1, 1) * 32767).astype("<i2")


def speech(seconds: float, start: float = 0) -> bytes:
    first = round(start * RATE)
    return VOICE[np.arange(first, first + round(seconds * RATE)) % len(VOICE)].tobytes()


async def packets(seconds: float, began: float) -> AsyncIterator[bytes]:
    """Each as soon as a microphone would have it."""
    for index in range(round(seconds / PACKET_SECONDS)):
        packet = speech(PACKET_SECONDS, index * PACKET_SECONDS)
        await asyncio.sleep(began + (index + 1) * PACKET_SECONDS - time.perf_counter())
        yield packet


def lateness(began: float, start: float, frames: int) -> list[float]:
    times = start + np.arange(frames) / FPS
    return list(time.perf_counter() - began - times[times > -1e-6])


def report(name: str, latencies: list[float], cpu_seconds: float) -> None:
    middle, late, worst = 1000 * np.percentile(latencies, [50, 99, 100])
    print(
        f"{name}: {len(latencies):,} poses, median {middle:.0f} ms, 99% within {late:.0f} ms, "
        f"worst {worst:.0f} ms; {1000 * cpu_seconds / len(latencies):.2f} ms of CPU a pose"
    )


def cpu_of(server: Server) -> float:
    return sum(psutil.Process(server.pid).cpu_times()[:2])


async def python(_: Server, options: argparse.Namespace) -> None:
    stream, latencies = gesticulate.load().stream(lookahead=options.lookahead), []
    began, cpu = time.perf_counter(), time.process_time()
    async for packet in packets(options.seconds, began):
        motion = stream.push(packet)
        latencies += lateness(began, motion.start, len(motion))
    report("stream.push", latencies, time.process_time() - cpu)


async def speaker(server: Server, options: argparse.Namespace, seed: int = 0) -> list[float]:
    """The latency of each pose. Speakers begin at odd moments, as strangers would."""
    latencies, rig = [], options.rig
    if rig == "own":  # each of another height, so that no two share their retargeting
        offsets = (SMPLX.offsets * (1, 1.1 + seed / 100, 1)).tolist()
        rig = {"names": SMPLX.names, "parents": SMPLX.parents, "translations": offsets}

    async def talk(live: Live) -> None:
        async for packet in packets(options.seconds, began):
            await live.push(packet)
        await live.send("finish")

    async with connect(server.stream_url, rig=rig, seed=seed, lookahead=options.lookahead) as live:
        began, origin = time.perf_counter() + 0.5 + np.random.default_rng(seed).random(), np.inf
        talking = asyncio.create_task(talk(live))
        async for message in live:
            if message["type"] == "utterance":
                origin = message["start"] - message["sample"] / RATE
            elif message["type"] == "poses":
                latencies += lateness(began, message["start"] - origin, len(message["root"]))
        await talking
    return latencies


async def socket(server: Server, options: argparse.Namespace, name: str = "one stream") -> None:
    cpu = cpu_of(server)
    report(name, await speaker(server, options), cpu_of(server) - cpu)


async def crowd(server: Server, options: argparse.Namespace) -> None:
    cpu = cpu_of(server)
    speakers = asyncio.gather(*(speaker(server, options, seed) for seed in range(options.streams)))
    await asyncio.sleep(options.seconds / 2)
    try:
        async with connect(server.stream_url):
            print("one more stream: admitted")
    except gesticulate.GesticulateError as refusal:
        print(f"one more stream: {refusal}")
    latencies = [latency for each in await speakers for latency in each]
    report(f"{options.streams} streams", latencies, cpu_of(server) - cpu)


def keep_uploading(url: str) -> None:
    samples = np.frombuffer(speech(LIMITS.speech_seconds - 1), "<i2").repeat(3)
    soundfile.write(wav := io.BytesIO(), np.stack([samples] * 2, axis=1), 3 * RATE, format="WAV")
    while True:
        files = {"speech": ("long.wav", wav)}
        httpx.post(f"{url}/v1/generate", files=files, timeout=None).raise_for_status()
        print(f"  {wav.tell() / 1e6:.0f} MB uploaded, and its GLB made", flush=True)


async def upload(server: Server, options: argparse.Namespace) -> None:
    uploader = multiprocessing.get_context("spawn").Process(
        target=keep_uploading, args=[server.url]
    )
    uploader.start()
    await socket(server, options, "one stream, during uploads")
    assert uploader.is_alive(), "an upload failed"
    uploader.terminate()


async def cue_delay(server: Server, options: argparse.Namespace, name: str) -> float:
    """From sending a cue until a frame that it has visibly changed has both come and is due."""
    async with connect(server.stream_url, lookahead=options.lookahead) as live:
        await live.push(speech(4))
        before = []
        while len(before) < 3 * FPS:
            before += (await anext(live)).get("rotations", ())
        sent = live.now
        await live.send("cue", name=name)
        async for message in live:
            first = round(message["start"] * FPS) if message["type"] == "poses" else 0
            frames = zip(message.get("rotations", ()), before[first:], strict=False)
            for frame, (new, old) in enumerate(frames, first):
                cosine = np.abs(np.vecdot(new, old)).min()
                if cosine < np.cos(np.radians(VISIBLE_DEGREES / 2)):
                    return max(frame / FPS, live.now) - sent
            if live.now > sent + 2:
                break
    return np.inf


async def cue(server: Server, options: argparse.Namespace) -> None:
    names = [entry.name for entry in gesticulate.list_gestures()]
    delays = [1000 * await cue_delay(server, options, name) for name in names]
    print(
        f"a live cue turns a joint by {VISIBLE_DEGREES} degree: median {np.median(delays):.0f} ms, "
        f"worst {max(delays):.0f} ms ({names[np.argmax(delays)]}) of {len(names)} gestures"
    )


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
    runs = {run.__name__: run for run in (python, socket, crowd, upload, cue, hour)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("runs", nargs="*", help=f"of {', '.join(runs)}; else all")
    parser.add_argument("--seconds", type=float, default=60, help="of each run in real time")
    parser.add_argument("--minutes", type=float, default=60, help="of the long stream")
    parser.add_argument("--streams", type=int, default=20)
    parser.add_argument("--lookahead", type=float, default=0.1)
    parser.add_argument("--rig", choices=["smplx", "vrm", "own"], default="vrm")
    options = parser.parse_args()
    with serving("--max-streams", options.streams) as server:
        for run in [runs[name] for name in options.runs or runs]:
            asyncio.run(run(server, options))


if __name__ == "__main__":
    main()
