"""Search and sampling with a finished upper bound as the heuristic.

Read `heuristic` first, for the tree that both walk. `beam` gives guaranteed bounds or an unbiased
estimate, `sampling` gives bounded importance weights, and `confidence` turns estimates and weights
into probable bounds. `diagram` and `marginals` read the layers that a beam keeps.
"""
