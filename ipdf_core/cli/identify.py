"""ipdf identify"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from ipdf_core.cli.console import print_json, print_table, warn
from ipdf_core.cli.options import ChannelOption, ForceFlag, JsonFlag
from ipdf_core.cli.voices import (
    LabelsOption,
    ModelOptions,
    RecordingArgument,
    VoiceTask,
    voice_task,
)
from ipdf_core.common.errors import InputError
from ipdf_core.common.wording import counted

if TYPE_CHECKING:
    from ipdf_core.verifier.identification import Ranking
    from ipdf_core.verifier.turns import Turn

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
    threshold: float | None = None,
    false_alarm: float | None = None,
    turns: bool = False,
    rttm: Path | None = None,
    labels: LabelsOption = None,
    channel: ChannelOption = None,
    model: ModelOptions = ModelOptions(),
    as_json: JsonFlag = False,
    force: ForceFlag = False,
) -> None:
    """Name each recording's speaker, or call it a stranger. With none, it measures the workspace.

    Args:
        enroll: The known speakers: voiceprints, a folder of speaker folders or of ann_1.wav, a
            manifest, or embeddings. [default: the workspace's trial speakers]
        threshold: The LLR that a name needs, or the score where there is none. [default: ln N
            among N speakers]
        false_alarm: In its place, the share of strangers who may get a name, such as 0.01.
        turns: Say who speaks when in each recording.
        rttm: Write the turns to this file.
    """
    from ipdf_core.verifier.accuracy import accuracy, trial_speakers
    from ipdf_core.verifier.identification import Rule

    rule, turns = Rule(threshold, false_alarm), turns or rttm is not None
    if (enroll or turns) and not recordings:
        raise InputError("Name the recordings to identify: ipdf identify FILE... --enroll CORPUS")
    if model.network and not enroll:
        raise InputError("A network knows no speakers. Give yours with --enroll CORPUS.")
    if turns and rule != Rule():
        raise InputError("--turns takes no --threshold or --false-alarm. Leave one out.")
    with voice_task(model) as task:
        verifier = task.verifier
        if not enroll:
            verifier.enrolled = trial_speakers(verifier.model)
        elif not verifier.load(enroll):
            verifier.enroll(None, enroll, channel=channel, labels=labels)
        if turns:
            spoken = {name: verifier.turns(name, channel=channel) for name in recordings}
        elif recordings:
            rankings = list(verifier.identify_all(recordings, **vars(rule), channel=channel))
        else:
            measured = accuracy(verifier.model, rule, progress=verifier.progress)
            task.warn(*verifier.model.leakage(verifier.speakers))
            task.warn(*verifier.model.workspace.session_warnings)
    if turns:
        _print_turns(task, spoken, rttm, as_json)
    elif recordings:
        _print_rankings(task, rankings, as_json)
    elif as_json:
        ranks = {"speakers": len(measured.cmc), "cmc": measured.cmc.tolist()}
        task.print_json(**vars(measured) | ranks)
    else:
        rows = [(name, f"{share:.1%}") for name, share in measured.summary.items()]
        print_table(["Tests", "Share"], rows, measured.sentence)


def _print_turns(
    task: VoiceTask, spoken: dict[str, list["Turn"]], rttm: Path | None, as_json: bool
) -> None:
    from ipdf_core.verifier.turns import rttm_of
    from ipdf_core.workspace.outputs import writing

    if rttm:
        with writing(rttm) as file:
            file.write("".join(rttm_of(name, own) for name, own in spoken.items()).encode())
    every = [(name, turn) for name, own in spoken.items() for turn in own]
    if as_json:
        print_json([task.described({"id": name, **vars(turn)}) for name, turn in every])
    else:
        rows = [(name, f"{t.start:.2f}", f"{t.end:.2f}", t.title) for name, t in every]
        print_table(["Recording", "Start", "End", "Speaker"], rows)


def _print_rankings(task: VoiceTask, rankings: list["Ranking"], as_json: bool) -> None:
    from ipdf_core.verifier.verification import about_reference

    warn(dict.fromkeys(message for ranking in rankings for message in ranking.warnings))
    if as_json:
        records = (
            {
                "id": r.name,
                "speaker": r.speaker,
                "ranking": _best(r),
                "outcome": r.outcome,
                "probability": r.probability,
            }
            for r in rankings
        )
        print_json(
            [task.described(each, *r.warnings) for each, r in zip(records, rankings, strict=True)]
        )
        return
    first, rule = rankings[0], ""
    key = "llr" if task.verifier.model.ratios else "score"
    if first.threshold is not None:
        needed = f"{'an LLR' if key == 'llr' else 'a score'} of {first.threshold:.2f}"
        rule = f"Among {counted(first.enrolled, 'speaker')}, a name needs {needed}."
        rule += f" {about_reference(first.people)}" * (key == "llr")
    rows = [
        (
            r.name,
            _ANSWERS[r.outcome].format(r.speaker),
            ", ".join(f"{c['speaker']} ({c[key]:+.2f})" for c in _best(r) if not r.withheld),
        )
        for r in rankings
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
