"""Tables as people save them: score lists, keys, trial lists, manifests, labels and metadata.

Reading one takes three steps. `loading` turns the file into a `Table` of text cells. A few ordered
`rules`, of which the first tries the `dialects`, say which column is which. The outcome is a
`Reading`: a value that the user can see, correct and save. Then the cells are converted.
"""
