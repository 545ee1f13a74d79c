"""`best_subset` and `stepwise`: each is an `estimator` that runs a `search` over `fits`."""
