"""`ipdf calibrate`: scores to log-likelihood ratios, fitted on development lists."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ipdf_core.cli import studies
from ipdf_core.cli.console import note, print_frame, print_json, progress_bars, warn
from ipdf_core.cli.options import NETWORK, Commas, ForceFlag, FrontEndOption, JsonFlag, RateOption
from ipdf_core.common.errors import InputError


def calibrate(
    *development: Path,
    apply: Annotated[tuple[Path, ...], Parameter(consume_multiple=1)] = (),
    out: Path | None = None,
    prior: float | None = None,
    quality: Commas = (),
    save: Path | None = None,
    load: Path | None = None,
    lists: studies.ListOptions = studies.ListOptions(),
    strict: studies.StrictFlag = False,
    metadata: studies.MetadataOption = (),
    equalise: studies.EqualiseOption = (),
    network: Annotated[str | None, NETWORK] = None,
    network_front_end: FrontEndOption = None,
    network_rate: RateOption = None,
    as_json: JsonFlag = False,
    force: ForceFlag = False,
) -> None:
    """Fit a calibration or a fusion on development lists, and apply it to others.

    Args:
        development: A development list a system; several are fused. With --network, a corpus of
            recordings, from which that network gets likelihood ratios.
        apply: The lists to calibrate, matched by name.
        out: For lines of: enroll test llr
        prior: The target prior to fit best at. [default: 0.5]
        quality: A column of numbers to use too, such as duration.
        save: Save the calibration as JSON.
        load: Apply a saved one; fit nothing.
    """
    if network:
        if len(development) != 1 or apply or out or save or load or quality or lists.key or prior:
            raise InputError("A network takes only a corpus: ipdf calibrate CORPUS --network MODEL")
        _of_network(development[0], network, network_front_end, network_rate, as_json)
        return
    from ipdf_core.calibration import held_out
    from ipdf_core.study import calibration_file, fusion
    from ipdf_core.study.export.scores import write_lines

    if bool(development) == bool(load) or (load and (lists.key or quality or equalise or prior)):
        raise InputError(
            "Give development lists and the options of their fit, or else --load FILE."
        )
    if bool(apply) != bool(out) or (load and not apply) or len(lists.key) > 1:
        raise InputError("Give --apply LIST with --out FILE, and at most one --key.")

    reading = lists.arguments()["reading"]
    warnings: list[str] = []
    if load:
        calibration = calibration_file.read_calibration(load)
    else:
        study = studies.of_lists(development, lists)
        conditions = studies.ConditionOptions(metadata, equalise=equalise)
        studies.arrange(study, (), conditions, studies.EntryOptions(common=True, strict=strict))
        fitted_on, at = study.analysis.results, 0.5 if prior is None else prior
        calibration = held_out.fit_calibration(fitted_on, at, quality)
        warnings = [*study.warnings, *held_out.fit_warnings(fitted_on[0])]
    calibration = replace(
        calibration,
        lower_is_better=lists.lower_is_better or calibration.lower_is_better,
        scale=reading.scale or calibration.scale,
    )
    if apply and out:
        made = fusion.applied(calibration, apply, metadata, reading, strict)
        warnings += made.warnings
        write_lines(out, made.table[["enroll", "test", "score"]])
        note(f"Wrote {len(made.table):,} natural-log likelihood ratios to {out}")
    if save:
        calibration_file.write_calibration(save, calibration)
        note(f"Saved the calibration in {save}")
    warn(warnings)
    if as_json:
        print_json({**calibration_file.record_of(calibration), "warnings": warnings})
    else:
        print_frame(fusion.weights_table(calibration))


def _of_network(
    corpus: Path, name: str, front_end: str | None, rate: int | None, as_json: bool
) -> None:
    from ipdf_core.io.networks.front_ends import FrontEndChoice
    from ipdf_core.io.networks.network import Network
    from ipdf_core.verifier.calibrating import calibrate_network

    network = Network.open(name, FrontEndChoice(front_end, rate))
    with progress_bars() as progress:
        path, speakers, warnings = calibrate_network(corpus, network, progress)
    warn(warnings)
    note(f"Calibrated {network.label} on {speakers} speakers. It now gives ratios, from {path}.")
    if as_json:
        print_json({"out": str(path), "speakers": speakers, "warnings": warnings})
