"""What several pages share.

Each tab has a `View`, an immutable value with every choice, which its URL spells in full.
`controls` and `edits` give a new one, and `session` says what it stands for. Score lists are too
large for a URL, so a view names a draft. `controls.fragment` lets a part of a page run alone, and
long surveys are drawn by `fill_in`, outside any fragment.

A cookie marks the owner. `cli/server.py` sets it before Streamlit sees the request, so no page
holds the secret. Pages ask `visitor.is_local()`, and a cache that all visitors share must have its
answer in the key wherever it changes the value.
"""
