"""Ways to change a file: each is a function of its path."""

import json
from functools import reduce
from operator import getitem

import numpy as np
import safetensors.numpy
import soundfile
from gltf_reference import Glb

ABSENT = object()


def content(data):
    return lambda path: path.write_bytes(data.encode() if isinstance(data, str) else data)


def rewritten(change):
    return lambda path: path.write_bytes(change(path.read_bytes()))


def replaced(old, new, count=-1):
    def edit(path):
        data = path.read_bytes()
        assert old.encode() in data
        path.write_bytes(data.replace(old.encode(), new.encode(), count))

    return edit


def encoded(encoding):
    return rewritten(lambda data: data.decode().encode(encoding))


def entry(place, value):
    """In JSON, a GLB's JSON, or a file of named arrays. `value` may be a function of the old."""

    def change(document, keys):
        *parents, key = keys
        parent = reduce(getitem, parents, document)
        if value is ABSENT:
            del parent[key]
        else:
            parent[key] = value(parent[key]) if callable(value) else value
        return document

    def edit(path):
        keys = [int(key) if key.isdigit() else key for key in place.split("/")]
        if path.suffix == ".json":
            path.write_text(json.dumps(change(json.loads(path.read_bytes()), keys)))
        elif path.suffix == ".npz":
            with np.load(path) as archive:
                arrays = dict(archive)
            np.savez(path, **change(arrays, keys))
        elif path.suffix == ".safetensors":
            safetensors.numpy.save_file(
                change(safetensors.numpy.load(path.read_bytes()), keys), path
            )
        else:
            change((glb := Glb(path)).json, keys)
            glb.save(path)

    return edit


def array(change):
    return lambda path: np.save(path, change(np.load(path)))


def sound(change=lambda samples: samples, **encoding):
    def edit(path):
        samples, rate = soundfile.read(path)
        soundfile.write(path, change(samples), rate, **encoding)

    return edit


def folder(path):
    path.unlink()
    path.mkdir()


def link_to_itself(path):
    path.unlink()
    path.symlink_to(path.name)
