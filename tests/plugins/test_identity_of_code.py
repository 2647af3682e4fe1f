"""A digest follows all that decides what code gives, or says that it cannot."""

import subprocess
import sys
from types import ModuleType

import pytest

from ipdf_core.common.identity import digest

CODE = """
import numpy as np
from dataclasses import dataclass, field
from functools import partial
from ipdf_core import Scorer

TABLE, NAMES = np.arange(3.0), {"a", "b", "c"}

def scaled(k):
    return lambda x, shift=10: k * x + shift

@dataclass(frozen=True)
class Step:
    size: int = 20
    more: list = field(default_factory=list)

    @property
    def twice(self):
        return [2 * self.size for _ in NAMES]

class Base(Scorer):
    weight = 30

class Mine(Base):
    parts = scaled(40), Step(more=[50]), partial(np.clip, max=60)

    def left(self, enroll):
        return np.tanh(helper.apply(TABLE)) if Mine else None
"""
HELPER = "LEVEL = 70\ndef apply(x): return x * LEVEL"


def digest_of(code, helper=HELPER):
    scope = {"__name__": "mine", "helper": ModuleType("helper")}
    exec(helper, vars(scope["helper"]))
    exec(code, scope)
    return digest(scope["Mine"])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *((f"{n}", f"{n + 1}") for n in range(10, 80, 10)),
        *[
            ("3.0", "4.0"),
            ("tanh", "sinh"),
            ("np.clip", "np.round"),
            ("2 *", "2 +"),
            ('"c"', '"d"'),
        ],
    ],
)
def test_any_change_gives_another_digest(old, new):
    changed = digest_of(CODE.replace(old, new), HELPER.replace(old, new))
    assert changed not in (None, digest_of(CODE))


def test_comments_other_code_and_the_process_do_not_matter():
    program = f"from {__name__} import *; print(digest_of('# so\\nother = 1' + CODE))"
    found = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert found.strip() == digest_of(CODE)


@pytest.mark.parametrize(
    "code",
    [
        "import numpy as np\nMine = lambda: np.load('weights.npy')",
        "from numpy import loadtxt as get\nMine = lambda: get('weights.txt')",
        "Mine = lambda: list(open('weights'))",
        "import os\nMine = lambda: os.environ['POWER']",
        "from os import getenv\nMine = lambda: getenv('POWER')",
        "from pathlib import Path\nplace = Path('weights')\nMine = lambda: place.stat()",
        "def Mine():\n    import helper",
        "import numpy as np\nrng = np.random.default_rng()\nMine = lambda: rng.normal()",
        "class Odd(dict): __getattr__ = dict.__getitem__\nodd = Odd()\nMine = lambda: odd",
        "class Table(dict): pass\ntable = Table(a=1)\nMine = lambda: table",
    ],
)
def test_code_that_reaches_outside_has_no_digest(code):
    assert digest_of(code) is None
