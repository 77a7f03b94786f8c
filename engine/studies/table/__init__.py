"""The comparison table: methods × i-bounds × models, each run under a time and a memory limit.

Read `running` first. `plan` turns its arguments into each cell's `task`, which the studies'
executors run and their cache keeps. A task gives one of the `rows`, and in a worker process the
`watchdog` holds it to its limits. `table` arranges the rows, and `text` writes the result out.
"""
