"""Frozen pretrained encoders, loaded by name through `transformers`: WavLM, CLIP and their kin."""

from functools import lru_cache

import numpy as np
import torch
import transformers

from gesticulate.arrays import Floats, spans
from gesticulate.audio.prosody import RATE
from gesticulate.errors import GesticulateError
from gesticulate.words.pretrained import load_pretrained

CHUNK_SAMPLES = 16 * RATE
CONTEXT_SAMPLES = 2 * RATE
"""Heard on either side of a chunk. Attention over a whole recording would grow as its square."""
TEXTS_AT_ONCE = 64


class AudioEncoder:
    """Any model of the wav2vec 2.0 family."""

    def __init__(self, name: str, device: str) -> None:
        self._model = load_pretrained(transformers.AutoModel, name).to(device)
        self._prepare = load_pretrained(transformers.AutoFeatureExtractor, name)
        if not hasattr(self._model.config, "inputs_to_logits_ratio"):
            raise GesticulateError(f"{name} is not an audio encoder of the wav2vec 2.0 family")
        self._hop: int = self._model.config.inputs_to_logits_ratio
        self.fps = RATE / self._hop

    @torch.inference_mode()
    def __call__(self, samples: Floats) -> Floats:
        """The last hidden states, (frames at `fps`, features)."""
        states = []
        samples = np.pad(samples, (0, 2 * self._hop))
        for chunk in spans(len(samples), CHUNK_SAMPLES):
            start = max(0, chunk.start - CONTEXT_SAMPLES)
            heard = samples[start : chunk.stop + CONTEXT_SAMPLES]
            inputs = self._prepare(heard, sampling_rate=RATE, return_tensors="pt").input_values
            hidden = self._model(inputs.to(self._model.device)).last_hidden_state[0]
            kept = slice((chunk.start - start) // self._hop, (chunk.stop - start) // self._hop)
            states.append(hidden[kept].float().cpu().numpy())
        return np.concatenate(states)


class TextEncoder:
    """CLIP's text embedding, or the mean of another model's hidden states; of unit length."""

    def __init__(self, name: str, device: str) -> None:
        self._clip = load_pretrained(transformers.AutoConfig, name).model_type.startswith("clip")
        kind = transformers.CLIPTextModelWithProjection if self._clip else transformers.AutoModel
        self._model = load_pretrained(kind, name).to(device)
        self._tokenise = load_pretrained(transformers.AutoTokenizer, name)

    @torch.inference_mode()
    def __call__(self, texts: list[str]) -> Floats:
        vectors = []
        for batch in spans(len(texts), TEXTS_AT_ONCE):
            inputs = self._tokenise(
                texts[batch], padding=True, truncation=True, max_length=77, return_tensors="pt"
            ).to(self._model.device)
            output = self._model(input_ids=inputs.input_ids, attention_mask=inputs.attention_mask)
            if self._clip:
                vectors.append(output.text_embeds)
            else:
                vectors.append((output.last_hidden_state * inputs.attention_mask[..., None]).sum(1))
        return torch.nn.functional.normalize(torch.cat(vectors).float()).cpu().numpy()


# Only the last of each is kept, since one can take a gigabyte.
audio_encoder, text_encoder = lru_cache(1)(AudioEncoder), lru_cache(1)(TextEncoder)
