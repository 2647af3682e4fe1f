import subprocess
import sys

import pytest
import soundfile

from tests.synthetic_corpus import utterance
from tests.synthetic_sounds import RATE

_PROGRAM = """
import atexit, sys
atexit.register(lambda: print(*sys.modules))
from ipdf_core.cli import main
main()
"""


@pytest.mark.slow
def test_compare_loads_no_library_that_it_does_not_use(tmp_path):
    files = [tmp_path / f"{speaker}.wav" for speaker in (1, 2)]
    for speaker, file in enumerate(files):
        soundfile.write(file, utterance(speaker, 0, syllables=30), RATE)
    command = [sys.executable, "-c", _PROGRAM, "compare", *files]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert printed[0] == "Score" and "pandas" in printed
    slow = {"scipy.special", "scipy.linalg", "scipy.fft", "numba", "sklearn", "rich", "filelock"}
    ours = {"ipdf_core.io.tables", "ipdf_core.frontend.channels"}
    assert not (slow | ours).intersection(printed)
