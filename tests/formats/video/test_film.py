import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gesticulate.body.animation import Animation
from gesticulate.body.smplx import JAW, SMPLX
from gesticulate.formats.video.camera import Camera, camera_path
from gesticulate.formats.video.figure import DrawnFigure
from gesticulate.formats.video.film import film

FIGURE = DrawnFigure()


def standing(frames=1):
    root = np.tile(SMPLX.rest[0], (frames, 1))
    return Animation(SMPLX, np.zeros((frames, len(SMPLX), 3), np.float32), root, 30)


def picture(animation, size=400):
    return next(film(animation, size, size))[..., :3].astype(int)


def is_body(picture):
    return np.ptp(picture, axis=-1) > 25  # the studio is grey


@given(st.integers(0, 2**32 - 1), st.sampled_from([(900, 900), (250, 400)]))
def test_a_body_that_runs_jumps_and_flails_stays_in_view(seed, size):
    random = np.random.default_rng(seed)
    animation = standing(random.integers(1, 40))
    animation.rotations[:] = random.normal(0, 0.7, animation.rotations.shape)
    animation.root[:] += random.normal(0, 0.3, animation.root.shape).cumsum(axis=0)
    path = camera_path(animation, FIGURE.reach + 0.02, size[0] / size[1])
    for position, *pose in zip(path, *animation.world(), strict=True):
        x, y, distance = Camera(tuple(position), *size).project(FIGURE.pose(*pose)[0])
        assert min(x.min(), y.min(), distance.min(), size[0] - x.max(), size[1] - y.max()) > 0


def test_the_camera_is_still_for_a_speaker_who_sways():
    animation = standing(90)
    animation.root[:, 0] += 5 + 0.1 * np.sin(np.arange(90) / 10)
    assert np.ptp(camera_path(animation, FIGURE.reach, 1), axis=0).max() < 1e-9


def test_the_camera_follows_a_walk_without_shrinking_the_walker():
    animation = standing(300)
    animation.rotations[:, SMPLX.indices("left_shoulder", "right_shoulder"), 2] = -1.3, 1.3
    animation.root[:, 0] += np.arange(300) * 1.3 / 30
    path = camera_path(animation, FIGURE.reach, 1)
    assert np.abs(path[:, 0] - animation.root[:, 0]).max() < 0.6
    assert np.ptp(path[:, 2]) < 0.1


def test_the_floor_under_a_pixel_projects_to_that_pixel():
    camera = Camera((1, 1.5, 5), 300, 200)
    x, z = camera.floor()
    point = np.array([[x[180, 40]], [0], [z[180, 0]]])
    assert camera.project(point)[:2, 0] == pytest.approx([40.5, 180.5], abs=0.01)


def test_the_figure_fills_the_picture_and_its_fingers_can_be_told_apart():
    animation = standing()
    animation.rotations[0, SMPLX.indices("left_wrist", "right_wrist"), 0] = np.pi / 2
    body = is_body(picture(animation, 864))
    assert np.ptp(np.flatnonzero(body.any(axis=1))) > 0.78 * 864
    runs = (np.diff(body.astype(int), axis=0) == 1).sum(axis=0)
    assert runs[:140].max() == runs[-140:].max() == 4  # the thumb ends sooner


def test_an_open_jaw_changes_the_face_alone():
    speaking = standing()
    speaking.rotations[0, JAW, 0] = 0.2
    rows, columns = np.nonzero(np.abs(picture(speaking) - picture(standing())).max(axis=-1) > 40)
    assert len(rows) > 20
    assert max(np.ptp(rows), np.ptp(columns)) < 30


def test_the_shadow_is_darkest_at_the_feet_and_fades_in_a_jump():
    def darkest_floor(height):
        animation = standing()
        animation.root[0, 1] += height
        seen = picture(animation)
        body = is_body(seen)
        near_body = np.any([np.roll(body, s, a) for s in (-1, 0, 1) for a in (0, 1)], axis=0)
        return seen[300:, :, 1][~near_body[300:]].min()

    assert darkest_floor(0) < darkest_floor(0.4) - 10
