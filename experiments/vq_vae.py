"""SiGnature's case against latent spaces: what a VQ-VAE of co-speech motion does to gestures."""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from columns import Recordings
from injection import clips, trace_of
from torch import Tensor, nn
from trial import Row, Table, Trial

from gesticulate import Motion
from gesticulate.arrays import Floats
from gesticulate.body.smplx import SMPLX
from gesticulate.cues.joints import PARTS
from gesticulate.evaluation.movement import mpjpe
from gesticulate.evaluation.trace import Trace
from gesticulate.representation.channels import Representation
from gesticulate.representation.decoding import Decoder
from gesticulate.settings import Channels

CODES, CODE_WIDTH, CODEBOOKS = 128, 32, 4
TOKEN_FRAMES, WINDOW, BATCH_SIZE = 4, 32, 16
LEARNING_RATE, COMMITMENT, REVIVE_EVERY = 3e-3, 0.25, 50
LAYOUT = Representation(Channels(plant_feet=False))


class Autoencoder(nn.Module):
    """Each codebook quantises what those before it left over. With none it is a plain one."""

    def __init__(self, width: int, codebooks: int) -> None:
        super().__init__()
        self.encoder = nn.Sequential(
            nn.Conv1d(LAYOUT.count, width, TOKEN_FRAMES, stride=TOKEN_FRAMES),
            nn.GELU(),
            nn.Conv1d(width, CODE_WIDTH, 3, padding=1),
        )
        self.decoder = nn.Sequential(
            nn.Conv1d(CODE_WIDTH, width, 3, padding=1),
            nn.GELU(),
            nn.ConvTranspose1d(width, LAYOUT.count, TOKEN_FRAMES, stride=TOKEN_FRAMES),
        )
        self.codebooks = nn.Parameter(0.01 * torch.randn(codebooks, CODES, CODE_WIDTH))
        self.used = nn.Buffer(torch.zeros(codebooks, CODES, dtype=torch.bool))

    def forward(self, frames: Tensor, revive: bool = False) -> tuple[Tensor, Tensor]:
        """(batch, frames, channels) rebuilt, and the codebooks' loss.

        To `revive` is to move the codes that were not used since the last time onto this batch.
        """
        latent = self.encoder(frames.mT).mT
        left, loss = latent.flatten(0, 1), latent.new_zeros(())
        for codebook, used in zip(self.codebooks, self.used, strict=True):
            if revive:
                codebook.data[~used] = left.detach()[torch.randint(len(left), (CODES,))][~used]
                used.zero_()
            nearest = torch.cdist(left.detach(), codebook.detach()).argmin(dim=1)
            used[nearest], codes = True, codebook[nearest]
            loss += F.mse_loss(codes, left.detach()) + COMMITMENT * F.mse_loss(left, codes.detach())
            left = left - codes.detach()
        if len(self.codebooks):
            latent = latent - left.detach().view_as(latent)  # the gradient goes straight through
        return self.decoder(latent.mT).mT, loss


def latent_error(trial: Trial) -> Table:
    """SiGnature, section 7.3: MPJPE in cm after a round trip, with and without the codebooks."""
    real, gestures = trial.held_out("didiffges"), clips(trial)
    takes = list(map(_channels, Recordings.of(real.data, "train").traces))
    takes += list(map(LAYOUT.mirror, takes))
    centre = np.mean([take.mean(axis=0) for take in takes], axis=0)
    scale = float(np.mean([(take - centre).std() for take in takes]))
    takes = [(take - centre) / scale for take in takes]

    def errors(network: Autoencoder, traces: Sequence[Trace]) -> Row:
        by_frame: dict[str, list[Floats]] = {"All joints": [], "Arms and hands": []}
        for trace in traces:
            rebuilt = _round_trip(network, (_channels(trace) - centre) / scale)
            after = Trace(Motion.from_animation(Decoder(LAYOUT).push(rebuilt * scale + centre)))
            by_frame["All joints"].append(mpjpe(trace, after, range(len(SMPLX))))
            by_frame["Arms and hands"].append(mpjpe(trace, after, PARTS["arms"]))
        return {name: float(np.concat(values).mean()) for name, values in by_frame.items()}

    table = {}
    for name, codebooks in {"VQ-VAE": CODEBOOKS, "No codebooks": 0}.items():
        network = _trained(trial, takes, codebooks)
        table[f"{name}, held-out co-speech motion"] = errors(network, real.traces)
        table[f"{name}, the bank's gestures"] = errors(network, list(map(trace_of, gestures)))
    return table


def _trained(trial: Trial, takes: Sequence[Floats], codebooks: int) -> Autoencoder:
    size, rng = trial.lab.size, np.random.default_rng(trial.seed)
    torch.manual_seed(trial.seed)
    network = Autoencoder(size.vq_width, codebooks).to(trial.lab.device)
    optimiser = torch.optim.AdamW(network.parameters(), LEARNING_RATE, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, size.vq_iterations)
    for done in range(size.vq_iterations):
        drawn = (takes[index] for index in rng.integers(len(takes), size=BATCH_SIZE))
        windows = np.stack([take[rng.integers(len(take) - WINDOW) :][:WINDOW] for take in drawn])
        frames = torch.from_numpy(windows).to(trial.lab.device)
        rebuilt, loss = network(frames, revive=done % REVIVE_EVERY == 0)
        optimiser.zero_grad()
        (F.mse_loss(rebuilt, frames) + loss).backward()
        optimiser.step()
        schedule.step()
        trial.lab.progress("Training an autoencoder", (done + 1) / size.vq_iterations)
    return network


@torch.no_grad()
def _round_trip(network: Autoencoder, frames: Floats) -> Floats:
    padded = np.pad(frames, ((0, -len(frames) % TOKEN_FRAMES), (0, 0)), "edge")
    rebuilt, _ = network(torch.from_numpy(padded).to(network.codebooks.device)[None])
    return rebuilt[0, : len(frames)].cpu().numpy()


def _channels(trace: Trace) -> Floats:
    """With the pelvis held still, since MPJPE is in its frame."""
    channels = LAYOUT.encode(trace.motion.animation)
    channels[:, LAYOUT.channels_of([0])] = np.eye(2, 3).ravel()
    channels[:, LAYOUT.pose.stop :] = 0
    return channels
