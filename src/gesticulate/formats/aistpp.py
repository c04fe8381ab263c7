"""AIST++'s pickles. NumPy's classes are replaced by inert records, so no code in a file is run."""

import io
import pickle
import pickletools
from pathlib import Path
from typing import Any

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.errors import GesticulateError
from gesticulate.formats.contents import Contents
from gesticulate.formats.smpl import animation_of, stood_up

FPS = 60
_NUMPY = {"_reconstruct", "_frombuffer", "ndarray", "dtype", "scalar"}
_DAMAGE = (pickle.PickleError, ValueError, TypeError, LookupError, AttributeError, OverflowError)


class _Record:
    """Stands for a call: it keeps the arguments, and the state that follows."""

    arguments: tuple[Any, ...] = ()
    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type:
        is_numpy = module.partition(".")[0] == "numpy" and name in _NUMPY
        if not is_numpy and (module, name) != ("_codecs", "encode"):
            raise GesticulateError(f"it asks to run {f'{module}.{name}'[:60]!r}")
        # A class of its own, because a pickle can set attributes on what it is given.
        return type(name, (_Record,), {})


def read(path: Path) -> Contents:
    try:
        poses, trans = _parameters(path.read_bytes())
        return Contents(stood_up(animation_of(poses, trans, FPS), usual_up=1))
    except (ValueError, GesticulateError) as error:
        raise GesticulateError(f"cannot read {path}: {error}") from error


def _parameters(data: bytes) -> tuple[Floats, Floats]:
    try:
        # Walking the opcodes first refuses the lengths and indices that would exhaust memory.
        for opcode, argument, _ in pickletools.genops(data):
            if opcode.name.endswith(("PUT", "FRAME")) and int(argument or 0) > len(data):
                raise ValueError("an index is out of range")
        content = _Unpickler(io.BytesIO(data), encoding="latin1").load()
        if not isinstance(content, dict) or not {"smpl_poses", "smpl_trans"} <= content.keys():
            raise GesticulateError("it has no smpl_poses and smpl_trans, so it is not AIST++")
        scaling = _array(content.get("smpl_scaling", 1)).item()
        with np.errstate(all="ignore"):
            return _array(content["smpl_poses"]), _array(content["smpl_trans"]) / scaling
    except (*_DAMAGE, EOFError) as error:
        raise GesticulateError("it is cut off or is no pickle of arrays") from error


def _array(value: Any) -> Floats:
    if isinstance(value, int | float):
        return np.array(value, float)
    kind = type(value).__name__
    if kind == "scalar":
        (dtype, data), shape, fortran = value.arguments, (), False
    elif kind == "_frombuffer":
        data, dtype, shape, order = value.arguments
        fortran = order == "F"
    else:
        _, shape, dtype, fortran, data = value.state
    data = data.arguments[0] if isinstance(data, _Record) else data
    data = data.encode("latin1") if isinstance(data, str) else data
    code = {"f4": "f4", "f8": "f8"}[dtype.arguments[0]]
    numbers = np.frombuffer(data, (">" if dtype.state[1] == ">" else "<") + code)
    return numbers.reshape(shape, order="F" if fortran else "C")
