"""Choosing gestures for words (SiGnature, section 3.2): offline, or by asking a language model."""

from collections.abc import Iterable, Sequence

from gesticulate.cues.tagging.dictionary import GestureText
from gesticulate.cues.tagging.offline import tag
from gesticulate.errors import GesticulateError, unknown
from gesticulate.words import Tag, Word

__all__ = ["METHODS", "check_method", "choose_gestures", "tag"]

METHODS = ("off", "auto", "llm")


def choose_gestures(
    words: Sequence[Word],
    gestures: Iterable[GestureText],
    method: str = "auto",
    *,
    llm_url: str | None = None,
    llm_model: str | None = None,
) -> list[Tag]:
    """Tags in order of time, each naming one of `gestures`, at the middle of its word."""
    check_method(method, llm_url=llm_url, llm_model=llm_model)
    if method == "off":
        return []
    if method == "auto":
        return tag(words, gestures)
    from gesticulate.cues.tagging.chat import ChatEndpoint
    from gesticulate.cues.tagging.llm import tag_with_llm

    return tag_with_llm(words, gestures, ChatEndpoint(llm_url, llm_model).reply)


def check_method(method: str, *, llm_url: str | None = None, llm_model: str | None = None) -> None:
    """Refuse now what `choose_gestures` would refuse after the words have been recognised."""
    if method not in METHODS:
        raise unknown("way to choose gestures", method, METHODS)
    if method == "llm":
        from gesticulate.cues.tagging.chat import ChatEndpoint

        ChatEndpoint(llm_url, llm_model)
    elif llm_url or llm_model:
        raise GesticulateError("--llm-url and --llm-model are for --gestures llm")
