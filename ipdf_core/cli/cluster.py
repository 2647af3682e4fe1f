"""ipdf cluster"""

from typing import Annotated

import typer

from ipdf_core.cli.console import JsonFlag, note, print_json, print_table
from ipdf_core.cli.embed import ChannelOption
from ipdf_core.cli.voices import DEMO, Listener, RecordingsArgument, Sitting
from ipdf_core.common.errors import InputError
from ipdf_core.common.wording import counted


def cluster(
    recordings: RecordingsArgument = None,
    speakers: Annotated[
        int | None, typer.Option(help="How many there are.", min=1, show_default="estimated")
    ] = None,
    channel: ChannelOption = None,
    listener: Listener = DEMO,
    as_json: JsonFlag = False,
) -> None:
    """Group recordings by speaker."""
    from ipdf_core.lessons.samples import unseen_rows
    from ipdf_core.scoring.trials.splits import evenly
    from ipdf_core.verifier.clustering import agreement, grow
    from ipdf_core.verifier.collection import MAX_RECORDINGS

    if listener.network and not recordings:
        raise InputError("Name the recordings to cluster: ipdf cluster FILE... --network MODEL")
    sitting = Sitting(listener)
    if recordings:
        given = sitting.collect(recordings, channel)
        ids, labels = [recording.name for recording in given.recordings], given.labels
        judge = sitting.judge(given.recordings)
        voices = judge.of_recordings(given.recordings)
    else:
        opened, judge = sitting.workspace, sitting.judge()
        rows = evenly(unseen_rows(opened.utterances), MAX_RECORDINGS)
        note(f"Clustering {len(rows):,} of the workspace's utterances.")
        ids, labels = (list(opened.utterances[column].iloc[rows]) for column in ("id", "speaker"))
        voices = judge.of_rows(rows)
    tree = grow(judge, voices, ids)
    sitting.warn(tree.warnings)
    if speakers is None and not tree.calibrated:
        raise InputError(
            "Without likelihood ratios, the speakers cannot be counted. Give --speakers."
        )
    groups = tree.cut(speakers or tree.likely_speakers())
    found = agreement(groups, labels) if labels else None
    members = list(zip(ids, groups.tolist(), strict=True))

    if as_json:
        measures = vars(found) if found else dict.fromkeys(["speakers", "purity", "coverage"])
        listed = [{"id": name, "cluster": group} for name, group in members]
        result = {"clusters": int(groups.max()), **measures, "recordings": listed}
        print_json(
            {**result, "representation": sitting.representation, "warnings": sitting.warnings}
        )
        return
    if recordings:
        members.sort(key=lambda member: member[1])
        print_table(["Recording", "Cluster"], [(name, str(group)) for name, group in members])
    print(f"{len(ids):,} recordings in {counted(groups.max(), 'cluster')}.")
    if found:
        print(
            f"The labels name {counted(found.speakers, 'speaker')}: purity {found.purity:.1%}, "
            f"coverage {found.coverage:.1%}."
        )
