"""The forms that the pages' drawers share.

Read `fields` first, which makes the controls. `model` chooses a model, with `uploads` for the
visitor's own files, `task` says what to ask of it, and `settings` how to run it.
"""
