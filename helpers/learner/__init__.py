"""The learner that the estimators use when they are given no model.

`default` holds the two estimators, and `regression` runs the first three of their four steps:

1. `search` selects the `terms` that plainly matter, and `cuts` places their steps.
2. `network` tries a tiny neural network.
3. `ridge` fits everything together, and shrinks the weak terms.
4. `default` boosts what is left.

`response` lets all of them treat a binary outcome as a least-squares problem.
"""
