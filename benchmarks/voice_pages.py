"""Seconds that the server takes to answer a control on the demo, with nothing cached for it.

python benchmarks/voice_pages.py
"""

import resource
import time

from streamlit.testing.v1 import AppTest

from ipdf_core.workspace.locations import APP_FOLDER
from ipdf_core.workspace.store import Workspace

ids = Workspace.open().utterances.query("split == 'test'")["id"]
CONTROLS = {
    "voices": [("selectbox", "test_box", ids.iloc[-1])],
    "supervectors": [
        ("selectbox", "after", "nap"),
        ("selectbox", "after", "jfa"),
        ("selectbox", "metric", "kl"),
        ("selectbox", "colour", "session"),
        *(("selectbox", "view", view) for view in ("LDA", "U", "V", "t-SNE", "PCA")),
        ("slider", "speakers", 40),
    ],
    "speakers": [
        ("toggle", "stranger", True),
        ("segmented_control", "task", "Cluster"),
        ("slider", "drawn", 80),
    ],
}


def timed(name, step):
    started = time.perf_counter()
    assert not step.run().exception
    print(f"{name:44} {time.perf_counter() - started:5.2f}")


app = AppTest.from_file(str(APP_FOLDER / "app.py"), default_timeout=300).run()
for page, controls in CONTROLS.items():
    timed(f"{page}: first visit", app.switch_page(f"pages/{page}.py"))
    for kind, key, value in controls:
        timed(f"  {key} = {value}", getattr(app, kind)(key=key).set_value(value))
print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
