import json
from dataclasses import replace

import pytest

from ipdf_core import Study
from ipdf_core.cli.costs import CostOptions
from ipdf_core.cli.tables import OutputOptions, show
from ipdf_core.common.errors import InputError
from ipdf_core.evaluation.costs import Cost
from ipdf_core.study.entries import Entry
from ipdf_core.study.rows import Question
from tests.synthetic_trials import synthetic


def test_a_preset_or_free_costs_but_not_both():
    assert CostOptions().chosen() == []
    assert Study().cost == Cost(0.01, 10, 1)
    assert CostOptions(("voxsrc",)).chosen() == CostOptions(p_target="0.05").chosen()
    for flags in ((("sre10",), "0.05"), ((), None, 10), ((), "0.5", 0)):
        with pytest.raises(InputError):
            CostOptions(*flags).chosen()


def printed(capsys, cost, *results, as_json=False):
    study = Study(cost)
    study.extend(map(Entry, results))
    show(study, Question(), OutputOptions(as_json=as_json))
    return capsys.readouterr()


def test_the_table_shows_its_costs(capsys):
    out, err = printed(capsys, Cost(0.02, 3), result := synthetic())
    assert f"{100 * result.curve.eer:.2f}" in out
    assert "target prior 0.02, miss cost 3, false-alarm cost 1" in out
    assert not err


def test_the_json_has_the_released_keys_and_the_warnings(capsys):
    result = synthetic()
    distances = replace(result, table=result.table.assign(score=-result.table["score"]))
    out, err = printed(capsys, "sre06", distances, synthetic("b", speakers=9), as_json=True)
    keys = "name targets nontargets eer eer_rocch min_dcf min_dcf_raw act_dcf cllr min_cllr"
    row = json.loads(out)[0]
    assert set(keys.split()) < set(row)
    for said in (err, " ".join(row["warnings"])):
        assert "--lower-is-better" in said
        assert "trials differ" in said
