"""Where a join graph's numbers lie in flat arrays, and what those cost.

Read `offsets` first, which takes ranges from an `arena`. A `layout` adds the `wiring`, and that
links tables by `index_maps`. `memory` costs a layout before it exists. `active_buckets` and
`parallel` choose which part a pass covers.
"""
