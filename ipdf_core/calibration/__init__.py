"""Where a likelihood ratio is made: logistic regression, for one system or a fusion."""
