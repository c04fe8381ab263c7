"""Videos. The mannequin is drawn with numpy alone: no GPU, display or system library."""
