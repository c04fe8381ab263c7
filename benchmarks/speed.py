"""Generation against one yardstick, and the network against this machine's matrix products.

    python benchmarks/speed.py [--voice FILE] [--model DIR] [--hour] [--signature]

The yardstick is SiGnature's transformer alone at its fastest published setting, in eager PyTorch.
Run it on an otherwise idle machine, and compare ratios, not seconds.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

import gesticulate
from gesticulate.audio.prosody import RATE
from gesticulate.audio.source import Audio
from gesticulate.body.smplx import FPS
from gesticulate.conditions import CONDITIONS
from gesticulate.devices import import_onnxruntime, onnx_threads
from gesticulate.files import DEMO_SPEECH
from gesticulate.presets import find_preset
from gesticulate.runtime.denoiser import OnnxDenoiser
from gesticulate.runtime.folder import ModelFolder

PUBLISHED_STEPS = 20
WINDOWS_IN_A_MINUTE = 11


def seconds_for(work: Callable[[], object], patience: float = 10) -> float:
    """The median of five runs after a first, or of as many as start within `patience` seconds."""
    times: list[float] = []
    while len(times) < 6 and sum(times) < patience:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:] or times)


def yardstick() -> float:
    """Frames a second."""
    import torch

    layer = torch.nn.TransformerEncoderLayer(512, 8, 1024, activation="gelu", batch_first=True)
    encoder = torch.inference_mode()(torch.nn.TransformerEncoder(layer, 8).eval())
    one_pass = seconds_for(partial(encoder, torch.ones(WINDOWS_IN_A_MINUTE, 196, 512)))
    return 60 * FPS / (PUBLISHED_STEPS * one_pass)


def signature(folder: Path) -> float:
    """Frames a second from the whole `signature` model, which need not be trained for this."""
    from gesticulate.nets.denoiser import Denoiser
    from gesticulate.representation.normalisation import Normalisation
    from gesticulate.runtime.folder import Manifest
    from gesticulate.training.export import export

    preset = find_preset("signature").changed({"steps": PUBLISHED_STEPS})
    widths = {"heard": 1, "known": 1, "speech": 533, "words": 1, "sentence": 512}
    manifest = Manifest(format=1, preset=preset, widths=widths, styles=[], trained_on=[])
    unscaled = Normalisation(np.random.default_rng(0).random(337, "f4"), np.ones(337, "f4"))
    export(Denoiser(preset, widths), manifest, unscaled, folder)
    features = {name: np.ones((1800, width), "f4") for name, width in widths.items()}
    return 1800 / seconds_for(partial(gesticulate.load(folder).from_features, features, 1800))


def network_rate(folder: ModelFolder, windows: int = 18) -> float:
    """Operations a second, counting only the multiplications and additions of its linear layers."""
    preset, rng = folder.manifest.preset, np.random.default_rng(0)
    frames = preset.windows.frames
    noisy = rng.standard_normal((windows, frames, len(folder.normalisation.mean)), np.float32)
    conditions = {
        name: rng.random(CONDITIONS[name].shape(windows, frames, width), np.float32)
        for name, width in folder.manifest.widths.items()
    }
    seconds = seconds_for(partial(OnnxDenoiser(folder), noisy, np.ones(windows), conditions))
    weights = sum(value.size for value in folder.parameters.values() if value.ndim == 2)
    return 2 * weights * windows * frames / preset.network.frames_per_token / seconds


def product_rate(integers: bool, size: int = 2048) -> float:
    """Operations a second in onnxruntime, for one large product with constant weights."""
    import onnx

    onnxruntime = import_onnxruntime()
    given, result, name = (
        ("uint8", "int32", "MatMulInteger") if integers else ("float", "float", "MatMul")
    )
    model = onnx.parser.parse_model(
        f'<ir_version: 8, opset_import: ["" : 17]> product ({given}[{size}, {size}] a)'
        f" => ({result}[{size}, {size}] c) {{ c = {name}(a, b) }}"
    )
    weights = np.ones((size, size), np.int8 if integers else np.float32)
    model.graph.initializer.append(onnx.numpy_helper.from_array(weights, "b"))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = onnx_threads()
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    values = {"a": weights.astype(np.uint8 if integers else np.float32)}
    return 2 * size**3 / seconds_for(partial(session.run, None, values))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--voice", type=Path, default=DEMO_SPEECH)
    parser.add_argument("--model", help="a folder, if not the shipped model")
    parser.add_argument("--hour", action="store_true", help="also time an hour of speech")
    parser.add_argument("--signature", action="store_true", help="also time that preset")
    args = parser.parse_args()
    voice, model = Audio.open(args.voice).samples(RATE), gesticulate.load(args.model)

    with tempfile.TemporaryDirectory() as scratch:
        speech, rows = Path(scratch, "speech.wav"), []
        for length in [5, 60, 600] + [3600] * args.hour:
            soundfile.write(speech, np.resize(voice, RATE * length), RATE)
            seconds = seconds_for(lambda: model.generate(speech).save(speech.with_suffix(".npz")))
            rows.append((f"{length} s of speech", length * FPS / seconds))
        ours = network_rate(ModelFolder.read(args.model))
        floats, integers = product_rate(integers=False), product_rate(integers=True)
        if args.signature:
            rows.append(("The `signature` preset, 60 s", signature(Path(scratch, "signature"))))
    rows.append(("The yardstick", baseline := yardstick()))

    print("| | Frames/s | Times the yardstick |\n|---|--:|--:|")
    for name, rate in rows:
        print(f"| {name} | {rate:,.0f} | {rate / baseline:.1f} |")
    print("\n| | Billion operations/s | The network's share of it |\n|---|--:|--:|")
    for name, rate in (
        ("The network", ours),
        ("float32 product", floats),
        ("int8 product", integers),
    ):
        print(f"| {name} | {rate / 1e9:.0f} | {ours / rate:.0%} |")


if __name__ == "__main__":
    main()
