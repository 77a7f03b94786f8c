"""The Build page: draw or edit Explore's model, and set its elimination order.

Read `page` first. `state` holds the edits and undoes them, `tools` turns clicks and drags into
edits, `picture` draws the model, `editor` is the side panel, and `numbers` parses what is typed.
"""
