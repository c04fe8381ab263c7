"""The denoiser's conditions, encoded: one vector for each token, and one for the whole window."""

import math
from collections.abc import Mapping

import torch
from torch import Tensor, nn

from gesticulate.conditions import CONDITIONS, MEASURED
from gesticulate.conditions.declared.words import VOCABULARY
from gesticulate.nets.convolution import Block, normalised
from gesticulate.nets.tokens import stacked
from gesticulate.settings import Preset

TIME_FREQUENCIES = 8
EMBEDDING_WIDTH = 64


def time_features(time: Tensor) -> Tensor:
    frequencies = torch.arange(1, TIME_FREQUENCIES + 1, device=time.device)
    return torch.cos(math.pi * time[:, None] * frequencies)


class WaveformEncoder(nn.Module):
    """A frame's raw samples to the level in each of a bank of learnt filters."""

    def __init__(self) -> None:
        super().__init__()
        self.filters = nn.Conv1d(1, EMBEDDING_WIDTH, kernel_size=160, stride=40, bias=False)

    def forward(self, samples: Tensor) -> Tensor:
        responses = self.filters(samples.flatten(0, 1)[:, None])
        levels = torch.log(1 + 100 * responses.abs().mean(dim=-1))
        return levels.reshape(samples.shape[0], -1, EMBEDDING_WIDTH)


class WordEmbedding(nn.Embedding):
    def __init__(self) -> None:
        super().__init__(VOCABULARY, EMBEDDING_WIDTH, padding_idx=0)
        nn.init.zeros_(self.weight)  # so that a word never trained on says nothing

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input[..., 0].long())


class ConditionEncoder(nn.Module):
    """Each condition has its own projection, so fine-tuning can add what pretraining lacked."""

    def __init__(self, preset: Preset, widths: Mapping[str, int]) -> None:
        super().__init__()
        settings, width = preset.network, preset.network.condition_width
        self.size = settings.frames_per_token
        self.embed = nn.ModuleDict({"words": WordEmbedding()} if "words" in widths else {})
        if "speech" in widths and preset.conditions.audio_encoder == "waveform":
            self.embed["speech"] = WaveformEncoder()
        self.local, self.overall = nn.ModuleDict(), nn.ModuleDict()
        for name, inputs in widths.items():
            if not CONDITIONS[name].per_frame:
                self.overall[name] = nn.Linear(inputs, width, bias=False)
            else:
                features = EMBEDDING_WIDTH if name in self.embed else inputs
                self.local[name] = nn.Linear(self.size * features, width, bias=False)
        self.blocks = nn.Sequential(
            *(Block(width, layer, expansion=2) for layer in range(settings.condition_layers))
        )
        self.head = nn.Linear(width, width)
        self.time = nn.Sequential(
            nn.Linear(TIME_FREQUENCIES, width), nn.SiLU(), nn.Linear(width, width)
        )

    def forward(self, time: Tensor, conditions: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        terms = []
        for name, project in self.local.items():
            values = self.embed[name](conditions[name]) if name in self.embed else conditions[name]
            if name in MEASURED:
                values = values * conditions["heard"]
            terms.append(project(stacked(values, self.size)))
        local = self.head(normalised(self.blocks(sum(terms[1:], terms[0]))))
        overall = self.time(time_features(time))
        for name, project in self.overall.items():
            overall = overall + project(conditions[name])
        return local, overall
