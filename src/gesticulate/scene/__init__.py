"""Several characters who take turns, from a short script."""
