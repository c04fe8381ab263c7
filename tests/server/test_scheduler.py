import json

import numpy as np
import pytest
from synthetic import voice

import gesticulate
from gesticulate.server.rigs import poser_for
from gesticulate.server.stream.messages import Start
from gesticulate.server.stream.scheduler import UNSENT, Scheduler, Session

PCM = (voice(5) * 32767).astype("<i2").tobytes()


@pytest.fixture(scope="module")
def model():
    return gesticulate.load()


def join(scheduler, model, seconds, seed=0, rig="smplx"):
    session = Session(model.stream(seed=seed), Start(type="start", idle=False), poser_for(rig))
    scheduler.sessions.append(session)
    session.timeline.hear(PCM[: round(seconds * 32_000)])
    return session


def poses(session):
    sent = [session.outbox.get_nowait() for _ in range(session.outbox.qsize())]
    messages = [json.loads(text) for text in sent if isinstance(text, str)]
    return [frame for message in messages for frame in message.get("rotations", ())]


def test_a_stream_that_is_far_ahead_waits_for_one_that_is_not(model):
    scheduler = Scheduler()
    ahead = join(scheduler, model, 5)
    for _ in range(15):
        scheduler.step()
    assert len(poses(ahead)) == 30

    live = join(scheduler, model, 0.2)
    ahead.timeline.now = 0
    scheduler.step()
    assert (len(poses(live)), len(poses(ahead))) == (2, 0)


def test_a_stream_gets_the_same_poses_in_a_batch_as_alone(model):
    results = []
    for company in (0, 2):
        scheduler = Scheduler()
        for other in range(company):
            join(scheduler, model, 0.3, seed=other + 1, rig="vrm")
        session = join(scheduler, model, 0.5, rig="vrm")
        while scheduler.step():
            pass
        results.append(poses(session))
    assert len(results[0]) >= 12
    assert np.abs(np.vecdot(*results)).min() > 1 - 1e-4


def test_nothing_is_made_for_a_client_that_does_not_read(model):
    scheduler = Scheduler()
    session = join(scheduler, model, 5)
    while scheduler.step():
        pass
    assert session.outbox.qsize() == UNSENT
    poses(session)
    assert scheduler.step()


def test_the_listener_follows_the_newest_stream(model):
    heard = []
    scheduler = Scheduler(lambda motion, now: heard.append(motion.start))
    join(scheduler, model, 0.5)
    newest = join(scheduler, model, 0)
    scheduler.step()
    assert heard == []
    scheduler.remove(newest)
    scheduler.step()
    assert heard == [pytest.approx(2 / 30)]


def test_a_fault_in_one_rig_ends_its_own_stream_alone(model):
    scheduler = Scheduler()
    broken, sound = join(scheduler, model, 0.2), join(scheduler, model, 0.2)
    broken.poser = None
    scheduler.step()
    broken.outbox.get_nowait()
    assert isinstance(broken.outbox.get_nowait(), AttributeError)
    assert scheduler.sessions == [sound]
    assert poses(sound)
