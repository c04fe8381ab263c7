"""The three stages of a stream: hearing, planning, and playout. They count frames at 30 fps."""
