import pytest

from gesticulate import Cue, GesticulateError
from gesticulate.cues.bank import Bank
from gesticulate.cues.tags import tags_to_cues
from gesticulate.words import Tag

BANK = Bank.open()


@pytest.mark.parametrize("typed", [True, False])
def test_a_tag_takes_a_cues_options(typed):
    tag = Tag("Thumbs up hand=left, strength = 0,5", 2, typed)
    assert tags_to_cues([tag], BANK) == [Cue("thumbs_up", 2, hand="left", strength=0.5)]
    with pytest.raises(GesticulateError, match=r"\[wave hnad=left\]: unknown option.* try hand"):
        tags_to_cues([Tag("wave hnad=left", 2, typed)], BANK)


def test_a_mistyped_tag_is_named_and_a_caption_is_not(caplog):
    tags = [Tag(name, 1) for name in ("Music", "wvae", "shrug", "BLANK_AUDIO")]
    assert tags_to_cues(tags, BANK) == [Cue("shrug", 1)]
    assert caplog.messages == ["[wvae] is no gesture; did you mean [wave]?"]
    with pytest.raises(GesticulateError, match="unknown gesture 'wvae'; try wave"):
        tags_to_cues([Tag("wvae", 1, typed=True)], BANK)
