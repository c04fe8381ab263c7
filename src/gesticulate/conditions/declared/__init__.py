"""One file for each condition. Every `Condition` object in this package is found by itself."""
