"""ipdf cluster"""

from ipdf_core.cli.console import note, print_table
from ipdf_core.cli.options import ChannelOption, Count, JsonFlag
from ipdf_core.cli.voices import ModelOptions, RecordingArgument, VoiceTask
from ipdf_core.common.errors import InputError
from ipdf_core.common.wording import counted


def cluster(
    *recordings: RecordingArgument,
    speakers: Count | None = None,
    channel: ChannelOption = None,
    model: ModelOptions = ModelOptions(),
    as_json: JsonFlag = False,
) -> None:
    """Group recordings by speaker.

    Args:
        speakers: How many there are. [default: estimated]
    """
    from ipdf_core.lessons.samples import unseen_rows
    from ipdf_core.scoring.trials.splits import evenly
    from ipdf_core.verifier.clustering import agreement, grow
    from ipdf_core.verifier.collection import MAX_RECORDINGS

    if model.network and not recordings:
        raise InputError("Name the recordings to cluster: ipdf cluster FILE... --network MODEL")
    task = VoiceTask(model)
    if recordings:
        given = task.collect(recordings, channel)
        ids, labels = [recording.name for recording in given.recordings], given.labels
        verifier = task.verifier(given.recordings)
        voices = verifier.of_recordings(given.recordings)
    else:
        opened, verifier = task.workspace, task.verifier()
        rows = evenly(unseen_rows(opened.utterances), MAX_RECORDINGS)
        note(f"Clustering {len(rows):,} of the workspace's utterances.")
        ids, labels = (list(opened.utterances[column].iloc[rows]) for column in ("id", "speaker"))
        voices = verifier.of_rows(rows)
    tree = grow(verifier, voices, ids)
    task.warn(tree.warnings)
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
        task.print_json(clusters=int(groups.max()), **measures, recordings=listed)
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
