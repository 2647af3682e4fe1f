import shutil

import numpy as np
import pytest

from ipdf_core import Workspace
from ipdf_core.io.networks.network import Network
from ipdf_core.workspace.training import jobs
from ipdf_core.workspace.training.networks import add_network
from tests.synthetic_networks import write_network
from tests.visits import menu, page, press


@pytest.fixture(scope="module")
def both(trained, tmp_path_factory):
    folder = tmp_path_factory.mktemp("both")
    workspace = Workspace.open(shutil.copytree(trained.folder, folder / "w"))
    add_network(workspace, Network.open(write_network(folder / "m.onnx")))
    return workspace


def opened(name, workspace, **query):
    return page(name, workspace=workspace.folder, **query)


def button(app, label):
    return next(each for each in app.button if each.label == label)


@pytest.mark.slow
def test_a_network_joins_the_gmm_on_the_plot_and_in_a_sum(both):
    app = opened("compare", both, system="gm/nap/nap")
    app.selectbox("add_on").select("network").run()
    button(app, "Add").click().run()
    app.multiselect("sum_with_network").select("gm/nap/nap@own").run()
    button(app, "Add").click().run()
    shown = app.dataframe[0].value.set_index("System")["EER %"]
    assert len(shown) == 3
    expected = both.run("cosine/nap/nap,on=network").curve.eer
    assert shown["cosine/nap/nap,on=network"] == 100 * expected


@pytest.mark.slow
def test_a_sum_across_representations_weights_its_terms(both):
    names = ["gm/nap/nap", "plda,on=network", "gm/nap/nap+plda@network"]
    *terms, total = (both.run(f"{name},norm=s").table["score"] for name in names)
    weights, (residual,), *_ = np.linalg.lstsq(np.column_stack(terms), total)
    assert (weights.sum(), residual) == pytest.approx((1, 0), abs=1e-6)
    assert weights[0] > weights[1] > -1e-9  # the stand-in network is the weaker


def test_the_papers_tables_and_supervectors_take_a_network(both):
    table = opened("tables", both, on="network").dataframe[0].value
    assert table.iloc[8, 0] == 100 * both.run(table.index[8]).curve.eer
    plots = [
        opened("supervectors", both, space_on=name).get("plotly_chart")[0].proto.spec
        for name in both.representations
    ]
    assert plots[0] != plots[1]


def test_the_data_page_adds_a_network_to_the_open_workspace(trained, tmp_path):
    workspace = Workspace.open(shutil.copytree(trained.folder, tmp_path / "w"))
    app = opened("data", workspace, system="gm/nap/nap")
    app.text_input("network").input(str(write_network(tmp_path / "m.onnx"))).run()
    button(app, "Add it to the open workspace").click().run()
    assert all(job.ended.wait(60) for job in jobs._jobs.values())
    assert "the network m" in "".join(each.value for each in app.run().markdown)
    network = "cosine/nap/nap,on=network"
    chosen = menu(press(app, "Plot the network too"), "compare")
    assert chosen.dataframe[0].value["System"].tolist() == ["gm/nap/nap", network]
    assert network in opened("compare", workspace).dataframe[0].value["System"].tolist()
