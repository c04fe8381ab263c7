"""The denoiser's inputs beside the noisy motion. Each is declared in one file of `declared/`."""

from importlib import import_module
from pkgutil import iter_modules

from gesticulate.conditions import declared
from gesticulate.conditions.condition import Chosen, Condition, Measured, Streamed

CONDITIONS: dict[str, Condition] = {
    condition.name: condition
    for module in iter_modules(declared.__path__)
    for condition in vars(import_module(f"{declared.__name__}.{module.name}")).values()
    if isinstance(condition, Condition)
}
MEASURED = {name: each for name, each in CONDITIONS.items() if isinstance(each, Measured)}
STREAMED = {name: each for name, each in CONDITIONS.items() if isinstance(each, Streamed)}
CHOSEN = {name: each for name, each in CONDITIONS.items() if isinstance(each, Chosen)}
