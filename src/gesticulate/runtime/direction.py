"""Which gestures to make, and when: from cues, from tags in a transcript, and from its words."""

from functools import cached_property

from gesticulate.audio.source import Audio
from gesticulate.cues.bank import Bank
from gesticulate.cues.cue import Cue
from gesticulate.cues.tags import tags_to_cues
from gesticulate.progress import Progress
from gesticulate.runtime.options import Options
from gesticulate.words import Transcript

CLEARANCE_SECONDS = 1.5


class Direction:
    """Leaves recognition and alignment until they are needed."""

    def __init__(self, audio: Audio, options: Options, device: str, progress: Progress) -> None:
        self._audio, self._options, self._device, self._progress = audio, options, device, progress

    @cached_property
    def transcript(self) -> Transcript:
        from gesticulate.words.timing import timed_transcript

        return timed_transcript(self._audio, self._options.transcript, self._progress, self._device)

    def cues(self) -> list[Cue]:
        """In order of time. Those that the user asked for keep chosen ones away."""
        options, asked, chosen = self._options, list(self._options.cues), []
        if options.transcript is not None:
            asked += tags_to_cues(self.transcript.tags, Bank.open(options.bank))
        if options.gestures != "off":
            from gesticulate.cues.tagging import choose_gestures

            tags = choose_gestures(
                self.transcript.words,
                Bank.open(options.bank).entries,
                options.gestures,
                llm_url=options.llm_url,
                llm_model=options.llm_model,
            )
            chosen = [
                Cue(tag.name, tag.at)
                for tag in tags
                if all(abs(tag.at - cue.at) > CLEARANCE_SECONDS for cue in asked)
            ]
        return sorted(dict.fromkeys(asked + chosen), key=lambda cue: cue.at)
