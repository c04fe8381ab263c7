import os
import sys

import pytest

from gesticulate import GesticulateError
from gesticulate.cues.tagging import embedding
from gesticulate.devices import onnx_threads, torch_device


def test_threads_are_those_asked_for_or_else_the_cores_that_we_may_use(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 4, 5}, raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", "5")
    assert onnx_threads() == 5
    monkeypatch.delenv("OMP_NUM_THREADS")
    assert onnx_threads() == 3
    monkeypatch.delattr(os, "sched_getaffinity")  # as on Windows and macOS
    assert onnx_threads() == 0


def test_the_tagger_obeys_the_thread_count(monkeypatch):
    pytest.importorskip("tokenizers")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    session, _ = embedding._model.__wrapped__()
    assert session.get_session_options().intra_op_num_threads == 1


def test_a_device_without_torch_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(GesticulateError, match=r"\[speech\]"):
        torch_device("cuda")
