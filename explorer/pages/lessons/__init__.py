"""The Lessons page: a text that drives the app's own views.

Read `lesson` first, which says what a lesson is. `file` parses one, with `checks` and `places`.
`runs` computes its runs, `values` reads numbers off them, and `text` fills those in. `exercises`
answers and marks its questions, and `concealing` keeps the views from giving them away. `state`
turns the pages, and `panel` and `page` show the result. The static site uses all but `state` and
`page`.
"""
