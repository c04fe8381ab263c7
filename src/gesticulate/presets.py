"""The table of presets: the shipped design, and the two papers at their published sizes."""

from collections.abc import Mapping
from typing import Any

from gesticulate.errors import unknown
from gesticulate.settings import Preset, Training

type Changes = Mapping[str, Mapping[str, Any]]

_COMPACT: Changes = {
    "conditions": {"style": True, "energy": True, "mirrored": True},
    "augmentation": {"mirrored": 0.4, "paused": 0.3, "resting": True, "live": 0.4}
    | {"with_past": 0.25, "with_horizon": 0, "with_ending": 0.2},
    "objective": {"silence": 5},
    "training": {"iterations": 8000},
}
_DISTILLATION: Changes = {
    "diffusion": {"steps": 4, "usual_energy": 1.18},
    "objective": {"teacher_steps": 3},
    "training": {"iterations": 1200, "learning_rate": 1e-3, "cool_down": 0.7, "ema": 0.99},
}
_MATCHING: Changes = {
    "conditions": {"speech_only": True, "follows_arousal": True},
    "windows": {"eased": True},
    "diffusion": {"steps": 4, "usual_energy": 1.08},
    "objective": {"matching": 1, "teacher_steps": 1, "reconstruction": 0.7},
    "augmentation": {"retimed": 1, "warps": 3, "pace": 0.92, "fastest": 2.2, "mirrored": 0.1}
    | {"paused": 0.1, "live": 0.25, "with_past": 0.1, "with_ending": 0.1},
    "training": {"iterations": 1150, "batch_size": 24, "learning_rate": 1e-3, "cool_down": 0.6}
    | {"ema": 0.98, "checkpoint_every": 100},
}
_COMPACT_DANCE: Changes = {
    "conditions": {"sound": "music"},
    "network": {"width": 160, "layers": 6, "root_width": 64, "root_layers": 2},
    "diffusion": {"guidance": 2.5},
    "windows": {"frames": 96},
    "objective": {"silence": 0, "position": 20, "foot": 100},
    "augmentation": {"speed": 0.2, "retimed": 1, "warps": 60, "paused": 0.1}
    | {"with_past": 0.2, "with_horizon": 0, "with_ending": 0.1},
    "training": {"iterations": 2500, "learning_rate": 4e-3},
}
_AS_PUBLISHED: Changes = {
    "channels": {"plant_feet": False},
    "conditions": {"dropout": 0.1},
    "network": {"backbone": "transformer", "frames_per_token": 1, "dropout": 0.1},
    "diffusion": {"shift": 1},
    "integration": {"strength": 0.65, "ramp": 10, "anchored_steps": 0},
    "objective": {"acceleration": 0, "position": 0, "silence": 0},
    "augmentation": {"speed": 0, "retimed": 0, "paused": 0, "with_past": 0, "with_horizon": 0},
    "training": {"optimiser": "adamw", "cool_down": 0, "weight_decay": 0.01, "ema": 0.999}
    | {"batch_size": 64, "checkpoint_every": 1000, "validate_every": 5000},
}
_DIDIFFGES: Changes = {
    "channels": {"fps": 20, "kinematics": True},
    "conditions": {"audio_encoder": "microsoft/wavlm-large", "style": True},
    "network": {"layers": 12, "expansion": 4, "root_width": 128, "root_layers": 4}
    | {"condition_width": 256, "condition_layers": 0, "film": False},
    "diffusion": {"sampler": "ddpm", "steps": 10, "guidance": 3.5},
    "windows": {"frames": 88, "overlap": 8, "chained": True},
    "objective": {"adversary": "semi-implicit", "distance": "huber", "reconstruction": 10}
    | {"velocity": 0, "foot": 1, "foot_squared": False, "contact": "level"},
    "augmentation": {"with_past": 0.9},
    "training": {"iterations": 400_000, "batch_size": 128, "learning_rate": 3e-5},
}
_DANCE: Changes = {
    "channels": {"fps": 30},
    "conditions": {"sound": "music"},
    "diffusion": {"steps": 20},
    "windows": {"frames": 150},
    "training": {"learning_rate": 5e-5, "discriminator_learning_rate": 1.5e-4},
}
_SIGNATURE: Changes = {
    "channels": {"face": True, "absolute_root": True},
    "conditions": {"audio_encoder": "waveform", "words": True}
    | {"text_encoder": "openai/clip-vit-base-patch32"},
    "network": {"width": 512, "layers": 8, "root_layers": 0}
    | {"condition_width": 128, "condition_layers": 1},
    "diffusion": {"steps": 1000, "eta": 0.3},
    "windows": {"frames": 196, "overlap": 30},
    "objective": {"velocity": 100, "foot": 50},
    "training": {"iterations": 200_000, "learning_rate": 1e-4},
}

PRESETS: dict[str, list[Changes]] = {
    "compact": [_COMPACT],
    "compact-pretraining": [{"training": {"iterations": 1500, "cool_down": 0.2}}],
    "compact-distillation": [_COMPACT, _DISTILLATION],
    "compact-matching": [_COMPACT, _MATCHING],
    "dance": [_COMPACT_DANCE],
    "didiffges": [_AS_PUBLISHED, _DIDIFFGES],
    "didiffges-dance": [_AS_PUBLISHED, _DIDIFFGES, _DANCE],
    "signature": [_AS_PUBLISHED, _SIGNATURE],
}
"""Each preset's changes to the defaults, applied in turn."""


def find_preset(name: str) -> Preset:
    if name not in PRESETS:
        raise unknown("preset", name, PRESETS)
    return Preset(name=name).changed(_flat(*PRESETS[name]))


def for_tuning(preset: Preset) -> Preset:
    """The settings to go on from a model with. Learning from data undoes its last stages."""
    compact, undone = find_preset("compact").flat(), ["objective.matching", "training.renormalise"]
    if preset.objective.teacher_steps:
        undone += ["objective.teacher_steps", "diffusion.steps", "diffusion.usual_energy"]
        preset = preset.model_copy(update={"training": Training()})
    if preset.objective.matching and preset.name == "compact-matching":
        trained = ("diffusion.", "objective.", "augmentation.")
        undone += [name for name in _flat(_MATCHING) if name.startswith(trained)]
    return preset.changed({name: compact[name] for name in undone})


def _flat(*layers: Changes) -> dict[str, Any]:
    groups = [group for layer in layers for group in layer.items()]
    return {f"{group}.{key}": value for group, keys in groups for key, value in keys.items()}
