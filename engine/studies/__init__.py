"""Studies: two settings compared on many models, with statistics.

Read `study` first, then `catalogue` for the named ones. `build` makes a study, and `running` hands
its tasks to one of the `executors` or to a `cluster`, past a `cache`. A `task` applies one of the
`designs` to one model and gives `rows`, which `summary` sums up.

The comparison `table` has tasks of its own. `work` says what executors need of either kind.
"""
