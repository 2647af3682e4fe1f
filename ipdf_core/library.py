"""Training and comparing, as a Python user calls them."""

import warnings
from numbers import Integral
from pathlib import Path

import pandas as pd

from ipdf_core.common.errors import InputError, as_path
from ipdf_core.common.progress import Progress, silent
from ipdf_core.common.wording import counted
from ipdf_core.frontend.extractor import Extractor
from ipdf_core.io.audio.calls import from_zero
from ipdf_core.io.corpora.corpus import corpus_for, corpus_of
from ipdf_core.io.networks.front_ends import FrontEndChoice
from ipdf_core.io.networks.network import Network
from ipdf_core.scoring.parameters import check_setting
from ipdf_core.verifier.verification import Verdict
from ipdf_core.verifier.verifier import Verifier
from ipdf_core.workspace.extractors import FromPlugin
from ipdf_core.workspace.training import entry
from ipdf_core.workspace.training.copies import Degradation
from ipdf_core.workspace.training.networks import add_network, network_in
from ipdf_core.workspace.training.representations import add_plugin
from ipdf_core.workspace.training.settings import TrainingSettings
from ipdf_core.workspace.workspace import Workspace


def train(
    corpus: Path | str | pd.DataFrame,
    out: Path | str,
    *,
    components: int | None = None,
    nuisance_rank: int | None = None,
    speaker_rank: int | None = None,
    relevance: float = 0.1,
    seed: int = 0,
    channel: int | None = None,
    copies: int = 0,
    degrade_trials: bool = False,
    network: Path | str | None = None,
    network_front_end: str | None = None,
    network_rate: int | None = None,
    extractor: Extractor | str | None = None,
    progress: Progress = silent,
) -> Workspace:
    """Train a workspace on recordings in the folder `out`, as `ipdf train` does, and open it.

    `corpus` is a manifest, a folder of speaker folders, a Kaldi data folder, or a DataFrame with a
    row a recording and the columns `path` and `speaker`. Columns `session`, `sex` and `split` are
    used if they are there, and any other becomes a condition. A setting that is left as None is
    chosen to suit the corpus. `copies` adds that many degraded copies of each training utterance,
    and `degrade_trials` gives each trial session a simulated channel. `channel`, from 1, is the
    side to use of each call whose row names none.

    `network` is an ONNX file, a folder or a Hugging Face name, and adds the representation
    "network". `network_front_end` and `network_rate` give its maker and sample rate, where its
    files do not. `extractor` is a registered one, or its name, and adds a representation of that
    name. `progress(stage, done, total)` is called as the work goes on. Called again, it resumes, or
    just opens the finished workspace.

        workspace = train("recordings", "mine", components=128)
        result = workspace.run("gm/nap/nap")
    """
    sizes = {"components": components, "nuisance_rank": nuisance_rank, "speaker_rank": speaker_rank}
    for name, value in (sizes | {"seed": seed, "copies": copies}).items():
        if value is not None and not isinstance(value, Integral):
            raise InputError(f"{name} is a whole number, not {value!r}.")
    check_setting("relevance factor", relevance)
    if not callable(progress):
        raise InputError("progress is a function of (stage, done, total), such as print.")
    side, plan = from_zero(channel), Degradation(copies, bool(degrade_trials))
    settings = TrainingSettings(
        components, nuisance_rank, speaker_rank, relevance, side, seed, degradation=plan
    )
    folder, choice = as_path(out, "The workspace"), FrontEndChoice(network_front_end, network_rate)
    if isinstance(corpus, pd.DataFrame):
        recordings = corpus_of(corpus)
    else:
        recordings = corpus_for(folder, as_path(corpus, "A corpus that is not a DataFrame"))
    opened = None if network is None else Network.open(network, choice, network_in(folder))
    plugin = None if extractor is None else FromPlugin.of(extractor)
    workspace = entry.train(recordings, folder, settings, progress)
    if opened:
        add_network(workspace, opened, progress)
    if plugin:
        add_plugin(workspace, plugin, progress)
    if workspace.skipped:
        first = next(iter(workspace.skipped.values()))
        files = counted(len(workspace.skipped), "unused file")
        warnings.warn(f"Workspace.skipped lists {files}. {first}", stacklevel=2)
    return workspace


def compare(
    a: Path | str,
    b: Path | str,
    workspace: Workspace | Path | str | None = None,
    *,
    channel: int | tuple[int, int] | None = None,
    network: Path | str | None = None,
    reference: Path | str | None = None,
    network_front_end: str | None = None,
    network_rate: int | None = None,
) -> Verdict:
    """Are two recordings of one speaker? This gives what `ipdf compare` prints.

    Each of `a` and `b` is an audio file, or the id of one of the workspace's utterances. The demo
    is used unless a `workspace` is given. The verdict has a `score`, in which higher means more
    alike; `llr`, the natural logarithm of how much likelier that score is from one speaker than
    from two, or None where that cannot be known; and a `sentence` that says it in words. It is a
    demonstration, not forensic evidence.

    A call, with a person on each side, is refused without a `channel`. That counts from 1, and is
    one number for both recordings, or a pair.

    The other arguments are those of `Verifier`, which is quicker for many pairs.

        print(compare("a.wav", "b.wav").sentence)
    """
    return Verifier(
        workspace,
        network,
        reference,
        network_front_end=network_front_end,
        network_rate=network_rate,
    ).compare(a, b, channel)
