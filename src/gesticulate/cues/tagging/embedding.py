"""MiniLM's vectors for phrases and for the words in them. ONNX starts far sooner than torch."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from gesticulate.arrays import Floats, spans
from gesticulate.devices import import_onnxruntime, onnx_threads
from gesticulate.errors import GesticulateError, needs_extra

MODEL = "Xenova/all-MiniLM-L6-v2"
_WEIGHTS, _TOKENISER = "onnx/model_quantized.onnx", "tokenizer.json"
_AT_ONCE, _MAX_TOKENS = 32, 128


def embed(phrases: Sequence[Sequence[str]]) -> list[Floats]:
    """For each phrase, (words + 1, features): each word in its context, and then the whole."""
    session, tokeniser = _model()
    order = sorted(range(len(phrases)), key=lambda index: len(" ".join(phrases[index])))
    vectors: dict[int, Floats] = {}
    for batch in spans(len(order), _AT_ONCE):
        encodings = tokeniser.encode_batch(
            [list(phrases[index]) for index in order[batch]], is_pretokenized=True
        )
        ids = np.array([encoding.ids for encoding in encodings], np.int64)
        mask = np.array([encoding.attention_mask for encoding in encodings], np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        states = session.run(None, inputs)[0]
        for row, (index, encoding) in enumerate(zip(order[batch], encodings, strict=True)):
            # Punctuation colours a word's vector, but is no part of it.
            owners = [
                word if token.lstrip("#").isalnum() else None
                for word, token in zip(encoding.word_ids, encoding.tokens, strict=True)
            ]
            members = np.array(owners) == np.arange(len(phrases[index]))[:, None]
            vectors[index] = np.vstack([members, mask[row]]).astype(np.float32) @ states[row]
    return [unit(vectors[index]) for index in range(len(phrases))]


def rank(word: str) -> int:
    """The word's place in the model's vocabulary, which lists the commonest first."""
    tokeniser = _model()[1]
    return tokeniser.token_to_id(word.partition("'")[0]) or tokeniser.get_vocab_size()


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


@cache
def _model() -> tuple[Any, Any]:
    onnxruntime = import_onnxruntime()
    with needs_extra("speech"):
        from tokenizers import Tokenizer

        weights, vocabulary = _fetched(_WEIGHTS), _fetched(_TOKENISER)
    tokeniser = Tokenizer.from_file(vocabulary)
    tokeniser.enable_padding()
    tokeniser.enable_truncation(_MAX_TOKENS)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = onnx_threads()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"]), tokeniser


def _fetched(name: str) -> str:
    """From the cache, with no request, once it has been downloaded."""
    import huggingface_hub

    if isinstance(cached := huggingface_hub.try_to_load_from_cache(MODEL, name), str):
        return cached
    try:
        return huggingface_hub.hf_hub_download(MODEL, name)
    except OSError as error:
        raise GesticulateError(f"cannot download {MODEL}, which tagging needs once") from error
