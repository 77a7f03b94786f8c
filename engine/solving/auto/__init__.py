"""The strategy `auto`, which spends a time limit on many runs.

Read `stages` first. `sizing` picks orders and i-bounds, `lower_runs` proposes runs of the lower
bound, and `time_budget` says when a run should stop moving. `searcher` is the second thread.
`mean_field_tries` sizes the blocks of mean field, and `marginals` divides the time for that task.
"""
