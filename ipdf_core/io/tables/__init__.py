"""Tables as people save them: score lists, keys, trial lists, manifests, labels and metadata.

Reading one takes three steps. `loading` turns the file into a `Table` of text cells. A named
dialect, or else the general rule in `proposal`, says which column is which, and the outcome is a
`Reading`: a value that the user can see, correct and save. Then the cells are converted.
"""
