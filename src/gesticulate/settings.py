"""Every setting of a model.

A stored model that lacks one has its default, so defaults stay put. To rename or delete one, add a
step to `Manifest.upgrade`.
"""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from gesticulate.errors import GesticulateError, unknown
from gesticulate.records import Settings, first_problem

type Count = Annotated[int, Field(gt=0)]
type CountOrZero = Annotated[int, Field(ge=0)]
type Positive = Annotated[float, Field(gt=0)]
type Weight = Annotated[float, Field(ge=0)]
type Share = Annotated[float, Field(ge=0, le=1)]

LIVE_PAST = LIVE_FUTURE = 24
"""A stream's window: the settled frames that it looks back on, and those that it plans."""
ADJUSTABLE = (
    "conditions.speech_only",
    "conditions.follows_arousal",
    "integration.",
    "channels.plant_feet",
    "windows.eased",
    *(f"diffusion.{key}" for key in ("steps", "sampler", "eta", "guidance", "usual_energy")),
)
"""The settings, and groups of them, that can change once a model is trained."""


class Channels(Settings):
    fps: Annotated[int, Field(ge=10, le=30)] = 30
    face: bool = False
    """Channels for the jaw and eyes."""
    kinematics: bool = False
    """Each joint's position, linear and angular velocity beside its rotation, and the gaze."""
    absolute_root: bool = False
    """The root's place on the floor, instead of its step since the last frame."""
    plant_feet: bool = True


class Conditions(Settings):
    sound: Literal["speech", "music"] = "speech"
    speech_only: bool = False
    """When generating from prosody, take music, hum and clicks for silence."""
    follows_arousal: bool = False
    """When generating with no mood chosen, scale the energy by how roused the voice is."""
    audio_encoder: str = "prosody"
    """Either prosody, waveform, none, or a `transformers` model's name or folder."""
    text_encoder: str = "none"
    """A `transformers` model for the sentence embedding."""
    words: bool = False
    style: bool = False
    energy: bool = False
    """Taught by calming and enlivening re-timed windows."""
    mirrored: bool = False
    """Tell mirrored windows from the others, so that the speaker keeps their leading hand."""
    more: tuple[str, ...] = ()
    """The names of any other conditions, from `conditions/declared`."""
    dropout: Share = 0.05
    """Training windows without their conditions, which guidance needs."""

    @property
    def speech_prosody(self) -> bool:
        """Whether the `speech` condition is the features of `audio.prosody`, and no others."""
        return self.sound == "speech" and self.audio_encoder == "prosody"


class Network(Settings):
    backbone: Literal["convolution", "transformer"] = "convolution"
    frames_per_token: Annotated[int, Field(ge=1, le=4)] = 2
    width: Count = 256
    layers: Count = 7
    root_width: Count = 96
    root_layers: CountOrZero = 3
    """0 denoises pose and root jointly."""
    condition_width: Count = 64
    condition_layers: CountOrZero = 3
    expansion: Count = 2
    """Width of the feed-forward layers, over the backbone's."""
    heads: Count = 8
    film: bool = True
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.0

    @property
    def frame_multiple(self) -> int:
        """A window's length must be a multiple of this, to fold for the widest dilation."""
        deepest = max(self.layers, self.root_layers) if self.backbone == "convolution" else 0
        return self.frames_per_token * 2 ** (min(3, max(1, deepest, self.condition_layers)) - 1)

    @model_validator(mode="after")
    def _fits_backbone(self) -> Self:
        widths = [self.width, self.root_width] if self.root_layers else [self.width]
        if self.backbone == "transformer" and any(width % (2 * self.heads) for width in widths):
            raise ValueError("widths must be multiples of twice the heads")
        if self.backbone == "convolution" and (not self.film or self.dropout):
            raise ValueError("film=false and dropout are for the transformer")
        return self


class Diffusion(Settings):
    shift: Positive = 4.0
    """Multiplies the cosine schedule's noise-to-signal ratio."""
    sampler: Literal["ddim", "ddpm", "dpm-solver-2"] = "ddim"
    steps: Annotated[int, Field(gt=0, le=1000)] = 8
    eta: Share = 0.0
    """DDIM's share of fresh noise."""
    guidance: Annotated[float, Field(ge=0, le=20)] = 1.0
    """Classifier-free guidance; 1 is none."""
    usual_energy: Annotated[float, Field(gt=0, lt=2)] = 1.0
    """What the network is asked for at an energy of 1. Few steps calm it, so ask for more."""


class Windows(Settings):
    frames: Annotated[int, Field(ge=16, le=4096)] = 128
    overlap: Count = 24
    chained: bool = False
    """Make windows in turn, each seeded by the overlap, instead of at once with a handshake."""
    eased: bool = False
    """Round the corners of the handshake's cross-fade, at which a joint would jolt."""

    @model_validator(mode="after")
    def _two_at_most_overlap(self) -> Self:
        if 2 * self.overlap > self.frames:
            raise ValueError("the overlap must be at most half a window")
        return self


class Integration(Settings):
    """Joint Motion Integration. A gesture, or a cue, may bring its own strength."""

    strength: Share = 1.0
    ramp: Count = 24
    """Frames, at 30 a second, over which a gesture fades in, and out."""
    early_share: Share = 1.0
    """Of the strength, at steps before the last."""
    anchored_steps: CountOrZero = 1
    """At so many last steps the network runs again to see the gestures, and only their active
    joints may respond. With 0 it sees them at every step, and any joint may."""
    all_joints: bool = False
    last_step_only: bool = False


class Objective(Settings):
    distance: Literal["squared", "huber"] = "squared"
    reconstruction: Weight = 1.0
    """Of the error on the clean channels, with the next five terms."""
    velocity: Weight = 10.0
    acceleration: Weight = 30.0
    position: Weight = 60.0
    foot: Weight = 300.0
    foot_squared: bool = True
    """Of the square of a planted foot's step, and not of its length."""
    contact: Literal["still", "level"] = "still"
    """A real foot is down when it is still, or when its height is."""
    silence: Weight = 10.0
    """Extra weight of silent windows, whose small movements would otherwise count for nothing."""
    teacher_steps: CountOrZero = 0
    """Distil: learn to go as far in one step as the model to start from does in so many."""
    matching: Weight = 0.0
    """Of the distance between the poses and paces of a batch's samples and those of real motion."""
    adversary: Literal["none", "semi-implicit", "ddgan", "siddm"] = "none"
    discriminators: Annotated[int, Field(ge=1, le=2)] = 2
    """One for the body and one for the hands, or one for both."""
    discriminator_width: Annotated[int, Field(gt=0, multiple_of=32)] = 256
    judges_clean: bool = False
    """Show the discriminators the predicted clean motion, and not the next noisy step."""
    forward_diffusion: Weight = 0.5
    r1: Weight = 0.02


class Augmentation(Settings):
    """Shares are of the training windows."""

    mirrored: Share = 0.5
    speed: Annotated[float, Field(ge=0, le=0.5)] = 0.12
    """Largest change of speed, as a logarithm."""
    retimed: Share = 0.85
    warps: Count = 8
    """Time warps to choose among; more ties the motion more tightly to the sound."""
    pace: Annotated[float, Field(ge=0.5, le=2)] = 1.0
    """Of re-timed motion, against the take's own."""
    fastest: Weight = 0.0
    """Metres a second. Avoid warps that would move a wrist faster; 0 is no limit."""
    paused: Share = 0.4
    """Of the re-timed windows, those with a silence cut into the voice."""
    with_past: Share = 0.3
    with_horizon: Share = 0.7
    """Of the windows with a known past, those whose audio stops soon after it, as it does live."""
    with_ending: Share = 0.0
    """Windows whose last frames are known, as they are for `rest_ends`."""
    live: Share = 0.0
    """Batches of a stream's short windows."""
    resting: bool = False
    """In a re-timed window's silences, let the arms sink to the rest pose, and the body idle."""


class Training(Settings):
    iterations: Count = 6000
    batch_size: Count = 32
    optimiser: Literal["muon", "adamw"] = "muon"
    learning_rate: Positive = 3e-3
    discriminator_learning_rate: Positive = 1.25e-4
    cool_down: Share = 0.4
    """The end of the run, over which the learning rate falls to zero."""
    weight_decay: Weight = 0.05
    ema: Annotated[float, Field(ge=0, lt=1)] = 0.998
    checkpoint_every: Count = 250
    validate_every: Count = 1000
    seed: CountOrZero = 0
    renormalise: bool = False
    """Fit the normalisation to this data, instead of keeping that of the model to start from."""


class Preset(Settings):
    name: str
    channels: Channels = Channels()
    conditions: Conditions = Conditions()
    network: Network = Network()
    diffusion: Diffusion = Diffusion()
    windows: Windows = Windows()
    integration: Integration = Integration()
    objective: Objective = Objective()
    augmentation: Augmentation = Augmentation()
    training: Training = Training()

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if self.windows.frames % (multiple := self.network.frame_multiple):
            raise ValueError(f"a window's frames must be a multiple of {multiple} for this network")
        if not (self.objective.reconstruction or self.adversarial):
            raise ValueError("reconstruction=0 needs an adversary")
        if (self.objective.teacher_steps or self.objective.matching) and self.adversarial:
            raise ValueError("an adversary goes with neither teacher_steps nor matching")
        if self.objective.matching and (self.training.batch_size < 2 or self.diffusion.steps > 20):
            raise ValueError("matching needs a batch_size of 2 or more, and at most 20 steps")
        if self.conditions.audio_encoder == "waveform" and self.augmentation.speed:
            raise ValueError("a waveform cannot change speed; set augmentation.speed=0")
        return self

    @property
    def adversarial(self) -> bool:
        return self.objective.adversary != "none"

    def flat(self) -> dict[str, Any]:
        """Every setting under its full name, such as "network.width"."""
        groups = self.model_dump(exclude={"name"}).items()
        return {f"{group}.{key}": value for group, keys in groups for key, value in keys.items()}

    def changed(self, changes: Mapping[str, Any]) -> Preset:
        """A copy with settings replaced, such as `{"network.width": 128}`. None changes nothing.

        The group may be left out where only one has a setting of that name.
        """
        settings, known = self.model_dump(), self.flat()
        for name, value in changes.items():
            matches = [full for full in known if name in (full, full.partition(".")[2])]
            if len(matches) != 1:
                raise unknown("setting", name, matches or known)
            if value is not None:
                group, key = matches[0].split(".")
                settings[group][key] = value
        try:
            return Preset.model_validate(settings)
        except ValidationError as error:
            raise GesticulateError(f"bad setting: {first_problem(error)}") from error

    def adjusted(self, changes: Mapping[str, Any]) -> Preset:
        """As `changed`, for a trained model: only settings that need no training may change."""
        preset, own = self.changed(changes), self.flat()
        for name, value in preset.flat().items():
            if value != own[name] and not name.startswith(ADJUSTABLE):
                raise GesticulateError(f"{name} is fixed once a model is trained")
        steps, now = self.diffusion.steps, preset.diffusion
        if self.adversarial and (now.steps != steps or now.sampler == "dpm-solver-2"):
            raise GesticulateError(
                f"this model was trained adversarially for {steps} steps, and knows no others"
            )
        return preset
