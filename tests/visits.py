"""Visits to the dashboard without a browser."""

import os
import tempfile
from unittest.mock import patch

from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.runtime.context import ContextProxy
from streamlit.testing.v1 import AppTest

from ipdf_core import Study
from ipdf_core.common.serving import SECRET_VARIABLE, application_data, cookie_name, new_secret
from ipdf_core.study.drafts import Drafts
from ipdf_core.study.entries import Entry
from ipdf_core.workspace.locations import APP_FOLDER

SECRET = new_secret()
COOKIES = {cookie_name(SECRET): SECRET}  # the owner's, unless a test takes them away


def saved(*results, **settings):
    study, folder = Study(**settings), tempfile.mkdtemp(dir=os.environ["IPDF_HOME"])
    study.extend(map(Entry, results))
    study.save(folder)
    return folder


def page(name, browser=None, /, **query):
    """A new tab, in the `browser` of an earlier visit or else in a new one."""
    app = AppTest.from_file(APP_FOLDER / "app.py", default_timeout=120)
    if browser:
        app.session_state["browser"] = browser.session_state["browser"]
    if name != "compare":
        app.switch_page(f"pages/{name}.py")
    for key, value in query.items():
        app.query_params[key] = value if isinstance(value, list) else str(value)
    with (
        patch.dict(os.environ, {SECRET_VARIABLE: SECRET}),
        patch.object(ContextProxy, "cookies", COOKIES),
        # No installed package has a component, and looking takes longer than most pages do.
        patch.object(BidiComponentManager, "discover_and_register_components"),
    ):
        return ran(app)


def menu(app, name):
    """Streamlit's menu clears the query."""
    app.query_params.clear()
    return ran(app.switch_page(f"pages/{name}.py"))


def ran(changed):
    app = changed.run()
    assert not app.exception
    return app


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def press(app, label):
    return ran(labelled(app.button, label).click())


def lists_of(app):
    """Those of the owner's draft, read from the disk."""
    name = app.session_state["tab view"].draft
    return Drafts(application_data() / "drafts").open(name).lists if name else ()
