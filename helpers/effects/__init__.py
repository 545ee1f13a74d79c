"""Treatment effects. Start at `pipeline`, which runs the steps in order. Data flows downwards.

Public calls       `estimators`, `comparison`, `resampling`
The steps          `pipeline`, `analysis`
Check and encode   `sample`, `encoding`, `checks/`
Fit by fold        `folds`, `crossfit`, `models`, `designs`, `learners`, `linear`
Score              `weights`, `scores`, `stacking`
Report             `result`, `split_sample`, `diagnostics`, `summary`, `plots`
"""
