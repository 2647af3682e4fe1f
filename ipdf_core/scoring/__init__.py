"""Systems, and the scoring of trials with them.

A built-in comparison is an entry in `comparisons`, a compensation is one in `compensations`, and
any other system is one in `catalogue`. Extractors are in `workspace.extractors`. Menus read these
registries each time that they are drawn.
"""
