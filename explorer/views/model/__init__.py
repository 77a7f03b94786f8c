"""The view of the model.

Read `picture` first, which draws the variables. `window` picks and places them, `edges` draws the
lines between them, and `overview` the whole of a model that is too large for that.
"""
