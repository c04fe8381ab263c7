"""The face: its track, and the lips, eyes and brows that fill it."""
