"""The training loop."""

from contextlib import ExitStack, closing
from pathlib import Path

import torch
from accelerate import Accelerator

from gesticulate.corpora.prepared import Prepared
from gesticulate.errors import GesticulateError
from gesticulate.files import explained
from gesticulate.progress import Progress
from gesticulate.representation.channels import Representation
from gesticulate.representation.normalisation import Normalisation
from gesticulate.runtime.folder import Manifest, ModelFolder
from gesticulate.settings import Preset
from gesticulate.training.checkpoint import Checkpoint, path_for
from gesticulate.training.examples import Examples
from gesticulate.training.export import export
from gesticulate.training.monitor import Monitor, quiet_writer
from gesticulate.training.pool import Pool
from gesticulate.training.resting import rest_pose
from gesticulate.training.trainer import Trainer


def run(
    preset: Preset,
    data: Prepared,
    output: Path,
    init: ModelFolder | None,
    begun: Checkpoint | None,
    terms: str,
    progress: Progress,
) -> None:
    """Train, keeping logs and the checkpoint in OUTPUT.run, and export at the end."""
    saved, settings = path_for(output), preset.training
    folder = saved.parent
    pool = Pool(data, "train", preset)
    model, normalisation = describe(preset, pool, init, terms)
    if begun:
        begun = begun.resumed_as(model, set(init.manifest.trained_on if init else ()))
        model, normalisation = begun.model, begun.normalisation or normalisation
    examples = Examples(pool, model)
    accelerator = find_accelerator()
    trainer = Trainer(model, normalisation, init, accelerator)
    first = begun.iterations_done if begun else 0
    if begun:
        trainer.restore(begun.trainer)
    if len(accelerator.gather(torch.tensor([first], device=accelerator.device)).unique()) > 1:
        raise GesticulateError(f"to resume, every machine must have the same {saved}")

    with explained("write", folder), quiet_writer(), ExitStack() as stack:
        monitor = None
        if accelerator.is_main_process:
            monitor = Monitor(folder, data, model, normalisation, first)
            stack.enter_context(closing(monitor))
        for done in range(first + 1, settings.iterations + 1):
            losses = trainer.step(examples, done - 1)
            if monitor:
                monitor.record(losses, done)
                if done % settings.checkpoint_every == 0 or done == settings.iterations:
                    Checkpoint(model, normalisation, done, trainer.state()).save(output)
                if done % settings.validate_every == 0:
                    monitor.inspect(trainer, done)
                progress("Training", done / settings.iterations)

    if accelerator.is_main_process:
        export(trainer.average, model, normalisation, output)
        saved.unlink(missing_ok=True)
    accelerator.end_training()


def describe(
    preset: Preset, pool: Pool, init: ModelFolder | None, terms: str = ""
) -> tuple[Manifest, Normalisation]:
    takes = pool.motions.takes
    seconds = preset.windows.frames / preset.channels.fps
    if pool.has_sound and not pool.sounds.takes:
        raise GesticulateError(f"all of the data's sound is shorter than a window, {seconds:.1f} s")
    if not takes:
        raise GesticulateError(f"the data has no training motion of {seconds:.1f} s or more")
    seen = [*(init.manifest.trained_on if init else ()), *(take.name for take in takes)]
    layout, styles = Representation(preset.channels), pool.styles()
    rest = rest_pose(layout, pool.sample_of(styles[0] if styles else takes[0].style))
    model = Manifest(
        format=Manifest.FORMAT,
        preset=preset,
        widths=pool.widths(),
        styles=styles,
        trained_on=sorted({*seen, *(take.name for take in pool.idles.takes)}),
        terms=" ".join(dict.fromkeys(filter(None, [init.manifest.terms if init else "", terms]))),
        rest=tuple(round(value, 4) for value in rest.tolist()),
    )
    if init and not preset.training.renormalise:
        return model, init.normalisation
    channels = (pool.feature(take, "channels") for take in takes)
    return model, Normalisation.fit(layout, channels)


def find_accelerator() -> Accelerator:
    """On CUDA if there is any, and in bfloat16 where the hardware has it."""
    cuda = torch.cuda.is_available()
    if cuda:
        bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        bfloat16 = any(has for name, has in torch.cpu.get_capabilities().items() if "bf16" in name)
    # Unless told that it is on CPUs, Accelerate runs each process of a launch on its own.
    return Accelerator(cpu=not cuda, mixed_precision="bf16" if bfloat16 else "no")
