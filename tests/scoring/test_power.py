"""The plane of comparisons that the settings a and b span."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from ipdf_core import GMM, InputError, Model, System
from tests import dense_reference
from tests.scoring.test_paper_equations import product_scores


@pytest.mark.parametrize(("a", "b"), [(0.25, 0.25), (0, 0.7), (0.9, 0.2), (1.5, 1)])
def test_power_follows_its_formula_with_every_compensation(a, b, monkeypatch):
    def weight(self, name, x, y):
        shares = x**a * y**b * self.case["weights"] ** (1 - a - b)
        return np.diag((shares[:, None] / self.case["variances"]).ravel())

    monkeypatch.setattr(dense_reference, "COMPARISONS", ["power"])
    monkeypatch.setattr(dense_reference.Reference, "inner_product", weight)
    case = dense_reference.generated_case(0)
    right = {f"{name},a={a},b={b}": s for name, s in dense_reference.dense_scores(case).items()}
    assert len(right) == 36
    for name, scores in product_scores(case, right).items():
        assert np.abs(scores - right[name]).max() <= 1e-4 * np.abs(right[name]).max(), name


@pytest.mark.parametrize("form", ["{}/matched/matched", "{}-cosine/jfa/fa", "svm-{}/nap/nap"])
def test_four_of_the_papers_comparisons_are_points_of_the_plane(form, model, statistics):
    model, sides = replace(model, glds_diagonal=None), (statistics[:2], statistics[2:5])
    points = {"gm": "", "kl-kernel": ",a=0,b=0", "glds": ",a=1,b=1", "q": ",a=0,b=1"}
    for name, settings in list(points.items())[: 3 if "svm" in form else 4]:
        ours = model.score(form.format("power") + settings, *sides, background=statistics[5:])
        theirs = model.score(form.format(name), *sides, background=statistics[5:])
        assert ours == pytest.approx(theirs, rel=1e-3, abs=1e-5), name


@pytest.mark.parametrize("powers", ["a=0,b=0", "a=0,b=1", "a=1,b=1", "a=2,b=2"])
def test_components_that_nothing_uses_leave_scores_finite(powers, rng):
    ubm = GMM([0.5, 0.5, 0], [[-50], [50], [500]], np.ones((3, 1)))
    model = Model(ubm, rng.normal(size=(3, 1)))
    both = ubm.statistics([[[-49], [-48]], [[51], [-52]]])
    for name in ("power/matched/matched", "power-cosine/nap/fa"):
        assert np.isfinite(model.score(f"{name},{powers}", both, both)).all()


def test_the_powers_are_in_the_text_the_copy_and_the_card():
    system = System("power/nap/nap", "s", a=0.25, b=0.5)
    assert system.text() == "power/nap/nap,a=0.25,b=0.5,norm=s"
    assert System.parse(system.text()) == pickle.loads(pickle.dumps(system)) == system
    assert system != replace(system, b=0.25)
    formula = system.method.cards["power"].formula
    assert r"\lambda_{x,c}^{0.25}\, \lambda_{y,c}^{0.5}\, w_c^{0.25}" in formula


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gm/nap/nap,a=0.5", "gm/nap/nap has no settings a and b"),
        ("power/nap/nap,b=2.5", "b is 2.5. Give a power from 0 to 2"),
        ("power/nap/nap,a=-1", "none negative"),
        ("svm-power/nap/nap,a=0.25", "power with a equal to b"),
    ],
)
def test_powers_that_make_no_sense_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        System.parse(text)


@pytest.mark.parametrize("other", ["weights", "gm/none/none@own"])
def test_a_sum_gives_its_powers_to_the_terms_that_take_them(other, trained):
    ours = trained.run(f"power/nap/nap+{other},a=0,b=1").table["score"]
    assert np.allclose(ours, trained.run(f"q/nap/nap+{other}").table["score"], atol=1e-3)


def test_a_model_takes_a_systems_settings_but_cannot_normalise(model, statistics):
    lower = replace(model, nuisance=model.nuisance[:, :1], relevance=4)
    ours = model.score("gm/fa/fa,u=1,relevance=4,ridge=1", statistics, statistics)
    assert ours == pytest.approx(lower.score("gm/fa/fa", statistics, statistics, ridge=1))
    with pytest.raises(InputError, match="needs a workspace"):
        model.score("gm/fa/fa,norm=s", statistics, statistics)
