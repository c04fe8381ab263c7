"""From files to files: one recording, or a folder of lines."""
