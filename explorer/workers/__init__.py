"""The worker processes that do all the computing, shared by all visitors.

Read `pool` first: it schedules jobs and relays their results. `limits` holds the memory that a job
may take, `plugins` the users' code that it gets, and `result_cache` computes the bundled examples
once for everyone.
"""
