"""Lessons and runs as a static site, drawn beforehand by the app's own views.

Read `pages` first, which makes the files. `lesson_data` records all that a lesson can show, and
`lesson.js` turns its pages. Each file holds all that it needs, so it opens from disk too.
"""
