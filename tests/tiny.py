"""Each preset shrunk until it trains in a moment, with made-up data and random encoders."""

import json

import soundfile
import torch
from synthetic import swaying, voice

from gesticulate import Motion
from gesticulate.conditions import CONDITIONS
from gesticulate.nets.denoiser import Denoiser
from gesticulate.presets import find_preset
from gesticulate.representation.channels import Representation

SMALL = {
    "width": 32,
    "layers": 3,
    "root_width": 16,
    "condition_width": 16,
    "discriminator_width": 32,
    "batch_size": 4,
}


def small_preset(name, **changes):
    return find_preset(name).changed(SMALL | changes)


def widths_for(preset):
    speech = 533 if preset.conditions.audio_encoder == "waveform" else 3
    widths = {"heard": 1, "known": 1, "speech": speech, "words": 1, "style": 2, "sentence": 5}
    return widths | ({"latent": CONDITIONS["latent"].width()} if preset.adversarial else {})


def random_batch(preset, size=3):
    torch.manual_seed(0)
    frames = preset.windows.frames
    batch = {
        name: torch.rand(CONDITIONS[name].shape(size, frames, width))
        for name, width in widths_for(preset).items()
    }
    clean = Representation(preset.channels).encode(swaying(2 * frames, size=0.05))[:frames]
    batch["words"] = (100 * batch["words"]).ceil()
    return batch | {"known": 0 * batch["known"], "clean": torch.tensor(clean).repeat(size, 1, 1)}


def awake_denoiser(preset):
    """With random weights throughout; a fresh one's last layer is zero."""
    torch.manual_seed(0)
    denoiser = Denoiser(preset, widths_for(preset)).eval()
    for parameter in denoiser.parameters():
        parameter.data += 0.05 * torch.randn_like(parameter)
    return denoiser


def write_corpus(folder, takes=2, seconds=8):
    """A folder of takes, each with motion, sound and a transcript."""
    folder.mkdir()
    for take in range(takes):
        Motion.from_animation(swaying(30 * seconds, seed=take)).save(folder / f"take{take}.npz")
        soundfile.write(folder / f"take{take}.wav", voice(seconds, seed=take), 16_000)
        subtitle = f"1\n00:00:00,500 --> 00:00:0{seconds - 1},000\nwe all wave and then we bow\n"
        (folder / f"take{take}.srt").write_text(subtitle)
    return folder


def write_encoders(folder):
    """Settings that name a random WavLM and a random CLIP, saved as the real ones are."""
    import transformers

    torch.manual_seed(0)
    size = {"hidden_size": 16, "intermediate_size": 16}
    size |= {"num_hidden_layers": 1, "num_attention_heads": 2}
    wavlm = transformers.WavLMConfig(conv_dim=[8] * 7, num_conv_pos_embedding_groups=2, **size)
    transformers.WavLMModel(wavlm).save_pretrained(folder / "wavlm")
    transformers.Wav2Vec2FeatureExtractor().save_pretrained(folder / "wavlm")

    letters = [c + end for end in ("", "</w>") for c in "abcdefghijklmnopqrstuvwxyz'"]
    vocabulary = [*letters, "<|startoftext|>", "<|endoftext|>"]
    last = len(vocabulary) - 1
    text = size | {"vocab_size": last + 1, "bos_token_id": last - 1, "eos_token_id": last}
    clip = transformers.CLIPConfig(text_config=text, vision_config=size | {"image_size": 32})
    transformers.CLIPModel(clip).save_pretrained(folder / "clip")
    (folder / "clip/vocab.json").write_text(json.dumps({t: i for i, t in enumerate(vocabulary)}))
    (folder / "clip/merges.txt").write_text("#version: 0.2\n")
    return {"audio_encoder": str(folder / "wavlm")}, {"text_encoder": str(folder / "clip")}
