"""The views, one module each: overview, facts, skills, review, history and prompt.

`view` is their base class. A module that ends in `_page`, `_pane` or `_rows` draws a part of a
view, and one that ends in `_editors` holds its editors. Facts is built on `fact_browser`, which
lists what `fact_list` works out.
"""
