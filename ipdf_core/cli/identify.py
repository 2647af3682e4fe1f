"""ipdf identify"""

from typing import TYPE_CHECKING, Any

from ipdf_core.cli.console import print_json, print_table, progress_bars
from ipdf_core.cli.options import ChannelOption, JsonFlag
from ipdf_core.cli.voices import ModelOptions, RecordingArgument, VoiceTask
from ipdf_core.common.errors import InputError
from ipdf_core.common.wording import counted

if TYPE_CHECKING:
    from ipdf_core.verifier.identification import Ranking
    from ipdf_core.verifier.recordings import Recording

_LISTED = 5
_ANSWERS = {
    "named": "{}",
    "narrow": "{}? (narrowly)",
    "closest": "{} (closest)",
    "unsure": "(undecided)",
    "stranger": "(stranger)",
    "withheld": "(no verdict)",
}


def identify(
    *recordings: RecordingArgument,
    enroll: str | None = None,
    channel: ChannelOption = None,
    model: ModelOptions = ModelOptions(),
    as_json: JsonFlag = False,
) -> None:
    """Name each recording's speaker, or call it a stranger.

    Args:
        enroll: The known speakers: a folder of speaker folders or of ann_1.wav, or a manifest.
            [default: the workspace's trial speakers]
    """
    from ipdf_core.io.corpora.folders import check_names, speakers_in_names
    from ipdf_core.verifier import identification

    if enroll and not recordings:
        raise InputError("Name the recordings to identify: ipdf identify FILE... --enroll CORPUS")
    if model.network and not enroll:
        raise InputError("A network knows no speakers. Give yours with --enroll CORPUS.")
    task = VoiceTask(model)
    unknown = task.collect(recordings, channel).recordings if recordings else []
    known = task.collect([enroll], channel) if enroll else None
    verifier = task.verifier([*unknown, *(known.recordings if known else ())])
    if known:
        labels = known.labels or speakers_in_names([r.name for r in known.recordings])
        if known.labels is None:
            check_names(labels, str(enroll))
            listed = ", ".join(sorted(set(labels))[:20])
            task.warn([f"Took the speakers from the file names: {listed}."])
        gallery = identification.enrol(verifier, known.recordings, labels)
    else:
        gallery = identification.workspace_gallery(verifier)
    if unknown:
        rankings = [(r, identification.rank(verifier, gallery, r)) for r in unknown]
        _print_rankings(task, rankings, as_json)
        return
    with progress_bars() as progress:
        measured = identification.workspace_accuracy(verifier, gallery, progress=progress)
    task.warn([*verifier.leakage(gallery.voices.speakers), *task.workspace.session_warnings])
    if as_json:
        ranks = {"speakers": len(measured.cmc), "cmc": measured.cmc.tolist()}
        task.print_json(**vars(measured) | ranks)
    else:
        rows = [(name, f"{share:.1%}") for name, share in measured.summary.items()]
        print_table(["Tests", "Share"], rows, measured.sentence)


def _print_rankings(
    task: VoiceTask, rankings: list[tuple["Recording", "Ranking"]], as_json: bool
) -> None:
    particular = {message for recording, _ in rankings for message in recording.warnings}
    general = [message for message in task.warnings if message not in particular]
    task.warn(message for _, ranking in rankings for message in ranking.warnings)
    if as_json:
        records = [
            {
                "id": recording.name,
                "speaker": ranking.speaker,
                "ranking": _best(ranking),
                "outcome": ranking.outcome,
                "probability": ranking.probability,
                "representation": task.representation,
                "warnings": [*recording.warnings, *ranking.warnings, *general],
            }
            for recording, ranking in rankings
        ]
        print_json(records)
        return
    rated = next((ranking for _, ranking in rankings if ranking.llrs is not None), None)
    key, rule = "llr" if rated else "score", ""
    if rated:
        known = counted(len(rated.speakers), "speaker")
        rule = f"Among {known}, a name needs an LLR of {rated.threshold:.2f}."
    rows = [
        (
            recording.name,
            _ANSWERS[r.outcome].format(r.speaker),
            ", ".join(f"{c['speaker']} ({c[key]:+.1f})" for c in _best(r) if not r.withheld),
        )
        for recording, r in rankings
    ]
    print_table(["Recording", "Speaker", f"Best candidates ({key})"], rows, rule)


def _best(ranking: "Ranking") -> list[dict[str, Any]]:
    return [
        {
            "speaker": speaker,
            "score": float(ranking.scores[place]),
            "llr": None if ranking.llrs is None else float(ranking.llrs[place]),
        }
        for place, speaker in enumerate(ranking.speakers[:_LISTED])
    ]
