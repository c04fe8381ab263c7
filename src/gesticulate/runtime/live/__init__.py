"""The three stages of a stream: hearing, planning, and showing. They count frames at 30 fps."""
