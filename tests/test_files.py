import os
import stat

import pytest

from gesticulate import GesticulateError
from gesticulate.files import check_vacant, check_writable, protect_inputs, whole


def write_then_fail(path):
    with whole(path) as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    target = tmp_path / "clip.npz"
    target.write_text("old")
    with pytest.raises(GesticulateError, match=r"cannot write .*clip\.npz: No space left"):
        write_then_fail(target)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_writing_through_a_link_keeps_the_link(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "real")
    with whole(tmp_path / "link") as draft:
        draft.write_text("new")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text() == "new"


def test_targets_that_cannot_be_written_are_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(GesticulateError, match="no folder"):
        check_writable(tmp_path / "missing" / "clip.npz")
    with pytest.raises(GesticulateError, match="not a file"):
        check_writable(tmp_path)
    with pytest.raises(GesticulateError, match="already exists"):
        check_vacant(tmp_path)


@pytest.mark.parametrize("name", ["film.mp4", "sub/../film.mp4", "soft", "hard", "door/film.mp4"])
def test_an_input_is_protected_under_every_name(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    film = tmp_path / "film.mp4"
    film.write_text("film")
    (tmp_path / "sub").mkdir()
    (tmp_path / "soft").symlink_to(film)
    (tmp_path / "hard").hardlink_to(film)
    (tmp_path / "door").symlink_to(tmp_path)
    for output, source in [(name, film), (film, name)]:
        with pytest.raises(GesticulateError, match="input"):
            protect_inputs(["new.mp4", output], [None, ([0.0], 16000), source])


def test_a_copy_of_an_input_may_be_replaced(tmp_path):
    for name in ("film.mp4", "copy.mp4"):
        (tmp_path / name).write_text("film")
    check_writable(tmp_path / "copy.mp4", [tmp_path / "film.mp4"])
    with pytest.raises(GesticulateError, match=r"film\.mp4 is an input"):
        check_writable(tmp_path / "film.mp4", [tmp_path / "film.mp4"])


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("kept", [0o600, 0o664, 0o755])
def test_a_replaced_file_keeps_its_permissions_but_not_its_date(tmp_path, kept):
    target = tmp_path / "clip.npz"
    target.write_text("old")
    target.chmod(kept)
    os.utime(target, (0, 0))
    with whole(target) as draft:
        draft.write_text("new")
    assert (target.read_text(), mode(target)) == ("new", kept)
    assert target.stat().st_mtime > 0


def test_a_replaced_folder_keeps_its_permissions(tmp_path):
    (tmp_path / "bank").mkdir(0o700)
    with whole(tmp_path / "bank") as draft:
        draft.mkdir()
    assert mode(tmp_path / "bank") == 0o700


@pytest.mark.parametrize("make", ["touch", "mkdir"])
def test_what_is_new_gets_the_usual_permissions(tmp_path, make):
    getattr(tmp_path / "usual", make)()
    with whole(tmp_path / "new") as draft:
        getattr(draft, make)()
    assert mode(tmp_path / "new") == mode(tmp_path / "usual")
