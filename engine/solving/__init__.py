"""Whole runs in one call, and the best of several.

Read `solve` first. `incumbent` keeps the best bounds so far, and turns them into a `result`.
`samples` draws assignments from a model.
"""
