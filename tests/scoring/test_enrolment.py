import numpy as np
import pandas as pd

from ipdf_core.scoring.trials.leakage import Enrolment, kept_apart


def test_a_model_loses_what_it_is_tested_on_unless_it_has_nothing_else():
    """Ann is enrolled on a, b and c, and Bob on d. Both are tested on b and on d."""
    enrolment = Enrolment(owners=np.array([0, 0, 0, 1]), members=np.array([0, 1, 2, 3]))
    models, tests = np.array([0, 0, 1, 1]), np.array([1, 3, 1, 3])
    left, kept, (taken, dropped) = kept_apart(
        enrolment, models, tests, pd.Index(["ann", "bob"]), pd.Index([*"abcd"])
    )
    assert (left.owners.tolist(), left.members.tolist()) == ([0, 0, 1], [0, 2, 3])
    assert kept.tolist() == [True, True, True, False]
    assert "'b' out of 'ann'" in taken
    assert "against itself, such as 'd'" in dropped
