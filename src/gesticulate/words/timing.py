"""From audio, with or without a transcript, to words and tags in time."""

from gesticulate.audio.source import Audio
from gesticulate.errors import GesticulateError, needs_extra
from gesticulate.files import PathLike
from gesticulate.progress import Progress, unwatched
from gesticulate.words import Tag, Transcript
from gesticulate.words.mismatch import Mismatch, check_times
from gesticulate.words.transcripts import read_transcript


def timed_transcript(
    audio: Audio,
    transcript: PathLike | None = None,
    progress: Progress = unwatched,
    device: str = "cpu",
) -> Transcript:
    """The words and tags of the audio, with their times.

    They come from a timed file as it is, from plain text by alignment, or else from Whisper.
    """
    if transcript is None:
        with needs_extra("speech"):
            from gesticulate.words.recognition import recognise
        return Transcript(recognise(audio, progress, device), [])
    written = read_transcript(transcript)
    try:
        if written.timed:
            check_times(written, audio)
            return written
        with needs_extra("speech"):
            from gesticulate.words.alignment import align
        words = align([word.text for word in written.words], audio, progress, device)
    except Mismatch as error:
        raise GesticulateError(f"{transcript} is not a transcript of {audio}: {error}") from error
    tags = [Tag(name, words[int(index)].middle, typed) for name, index, typed in written.tags]
    return Transcript(words, tags)
