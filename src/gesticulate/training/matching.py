"""Distribution matching: sample a batch from noise, and compare it as a whole with real motion.

Denoising only ever sees real motion under noise. Its samples still come out tamer than the data,
since wherever the network is unsure it aims between two gestures. Here it sees its own samples.
No sample is compared with one real window, so there is no single right answer to blur towards.
"""

import torch
from torch import Tensor

from gesticulate.cues.joints import ARM, HAND, HEAD, LEGS, TRUNK
from gesticulate.representation.channels import Representation
from gesticulate.representation.normalisation import Normalisation
from gesticulate.training.discrepancy import kernel_gap, mean_gap, overshoot, rank_gap
from gesticulate.training.measures import Groups, Measures

BLENDS = 48
WEIGHTS = {"boldness": 0.6, "strains": 0.8, "overshoot": 3.0, "moments": 0.6, "timing": 0.5}
"""Of the terms, against 1 for poses and for phrases."""


class Matching:
    def __init__(self, layout: Representation, normalisation: Normalisation) -> None:
        self._spaces = layout, normalisation
        arms = ARM["left"] + ARM["right"]
        parts = ([0, *LEGS], [0, *TRUNK, *HEAD], arms, *HAND.values(), layout.joints)
        self._parts = [layout.channels_of(part) for part in parts]

    def __call__(self, sampled: Tensor, real: Tensor, sound: Tensor | None) -> dict[str, Tensor]:
        """Terms of the loss, for normalised channels and the level of the sound at each frame."""
        blends = torch.randn(real.shape[-1], BLENDS, device=real.device)
        ours, theirs = (Measures(each, *self._spaces) for each in (sampled, real))
        moments = [kernel_gap(ours.moments(part), theirs.moments(part)) for part in self._parts]
        gaps = {
            "poses": _rank_gaps(ours.poses_and_paces(blends), theirs.poses_and_paces(blends)),
            "phrases": _rank_gaps(ours.phrases(blends), theirs.phrases(blends)),
            "boldness": _rank_gaps(ours.boldness(self._parts), theirs.boldness(self._parts)),
            "strains": _rank_gaps(ours.strains(), theirs.strains()),
            "overshoot": overshoot(ours.hand_steps(), theirs.hand_steps(), least=0.1),
            "moments": torch.stack(moments).mean(),
        }
        if sound is not None:
            gaps["timing"] = mean_gap(ours.timing(sound), theirs.timing(sound))
        return {name: WEIGHTS.get(name, 1) * gap for name, gap in gaps.items()}


def _rank_gaps(ours: Groups, theirs: Groups) -> Tensor:
    pairs = zip(ours, theirs, strict=True)
    return torch.stack([rank_gap(one, other, least) for (one, least), (other, _) in pairs]).mean()
