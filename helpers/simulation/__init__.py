"""Simulation studies.

`populations` draws data with a known truth, `running` repeats a study, and `study` measures the
results, which `table` prints and `plots` draws.
"""
