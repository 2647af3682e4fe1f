"""The second paper: score-spaces, augmented models and their classifier.

A frame has ten cepstra with two orders of deltas, at the corpus's lowest rate up to 16 kHz. Ends
that are 35 dB below the peak are trimmed. Each class's HMM is trained by Baum-Welch, with variances
of at least a fifth of those of all frames.

The Fisher score-space (`spaces`) is the gradient of the log-likelihood, over the clip's length.
Order 2 adds half the Hessian's diagonal, or from Python all of it for up to 300 parameters. The
generative score-space of two classes stacks their log-likelihood ratio, the first's derivatives and
the negative of the second's. Each derivative is scaled to unit variance before `margin` or `cml`,
which uses L-BFGS, trains on it. `confidence` and `novelty` qualify a new clip's label, and
`outcome` tests the systems. Classification needs no normaliser, so a trained alpha need not give a
valid `density`.
"""
