"""Measures of motion, their intervals, and reports. None of it needs torch.

A metric is a plain function of `Trace`s that gives its samples in order of time, so that
`bootstrap` can resample them. `scoring.evaluate` runs all that its inputs allow.
"""
