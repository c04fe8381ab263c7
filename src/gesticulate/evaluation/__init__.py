"""Measures of motion, their intervals, and reports. None of it needs torch.

A metric is a plain function of `Trace`s that gives its samples in order of time, so that
`bootstrap` can resample them. `run.evaluate` gathers the `clips`, takes each one's `samples`, and
turns those into `results`.
"""
