"""One run: its settings, the driver that makes its steps, and the trace that holds them.

Read `driver` first: it is the thesis's Algorithm 2. It yields `steps`, changes a `state`, and takes
its moves from `selection` in the order of `schedules`. `trace` and `replay` go back to any step.
Under a task that maximises, `decoding` gives the lower bound.
"""
