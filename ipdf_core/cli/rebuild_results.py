"""Compute the results that come with the demos: `python -m ipdf_core.cli.rebuild_results`."""

from ipdf_core.cli.console import progress_bars
from ipdf_core.study.demo_results import demo_results
from ipdf_core.workspace.locations import RESULTS
from ipdf_core.workspace.score_store import code_version

if __name__ == "__main__":
    with progress_bars() as progress:
        demo_results(progress).write(RESULTS, code_version())
