"""ipdf cluster"""

from ipdf_core.cli.console import note, print_table
from ipdf_core.cli.options import ChannelOption, Count, JsonFlag
from ipdf_core.cli.voices import LabelsOption, ModelOptions, RecordingArgument, voice_task
from ipdf_core.common.errors import InputError
from ipdf_core.common.wording import counted


def cluster(
    *recordings: RecordingArgument,
    speakers: Count | None = None,
    labels: LabelsOption = None,
    channel: ChannelOption = None,
    model: ModelOptions = ModelOptions(),
    as_json: JsonFlag = False,
) -> None:
    """Group recordings by speaker. With none, it groups the workspace's trial utterances.

    Args:
        speakers: How many there are. [default: estimated]
    """
    from ipdf_core.lessons.samples import unseen_rows
    from ipdf_core.scoring.trials.splits import evenly
    from ipdf_core.verifier.clustering import MAX_RECORDINGS, agreement, grow

    if model.network and not recordings:
        raise InputError("Name the recordings to cluster: ipdf cluster FILE... --network MODEL")
    with voice_task(model) as task:
        verifier = task.verifier
        if recordings:
            given = verifier.collect(recordings, channel, labels)
            voices, ids = given.recordings.voices(verifier.model), given.recordings.names
            known = given.labels if given.labels.all() else None
            task.warn(*given.recordings.cautions(verifier.model))
        else:
            table = verifier.model.workspace.utterances
            rows = evenly(unseen_rows(table), MAX_RECORDINGS)
            note(f"Clustering {len(rows):,} of the workspace's utterances.")
            voices, ids = verifier.model.of_rows(rows), table["id"].to_numpy()[rows]
            known = voices.speakers
        task.warn(*verifier.model.leakage(voices.speakers))
        tree = grow(verifier.model, voices, verifier.reference)
    if speakers is None and not tree.calibrated:
        raise InputError(
            "Without likelihood ratios, the speakers cannot be counted. Give --speakers."
        )
    groups = tree.cut(speakers or tree.likely_speakers())
    found = None if known is None else agreement(groups, list(known))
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
