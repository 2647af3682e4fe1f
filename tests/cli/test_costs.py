import json
from dataclasses import replace

import pytest

from ipdf_core.cli.costs import chosen_cost, print_results
from ipdf_core.errors import InputError
from ipdf_core.evaluation.costs import PRESETS, Cost
from tests.synthetic_trials import synthetic


def test_a_preset_or_free_costs_but_not_both():
    assert chosen_cost(None, None, None, None) == Cost(0.01, 10, 1)
    assert chosen_cost("voxsrc", None, None, None) == chosen_cost(None, 0.05, None, None)
    for flags in (("sre10", 0.05, None, None), (None, None, 10, None), (None, 0.5, 0, None)):
        with pytest.raises(InputError):
            chosen_cost(*flags)


def test_the_table_shows_its_costs(capsys):
    result = synthetic()
    print_results([result], Cost(0.02, 3), as_json=False)
    printed = capsys.readouterr()
    assert f"{100 * result.curve.eer:.2f}" in printed.out
    assert "target prior 0.02, miss cost 3, false-alarm cost 1" in printed.out
    assert not printed.err


def test_warnings_stay_out_of_the_json(capsys):
    result = synthetic()
    distances = replace(result, table=result.table.assign(score=-result.table["score"]))
    print_results([distances, synthetic("b", speakers=9)], PRESETS["sre06"], as_json=True)
    printed = capsys.readouterr()
    keys = "name targets nontargets eer eer_rocch min_dcf min_dcf_raw act_dcf cllr min_cllr"
    assert " ".join(json.loads(printed.out)[0]) == keys
    assert "--lower-is-better" in printed.err
    assert "trials differ" in printed.err
