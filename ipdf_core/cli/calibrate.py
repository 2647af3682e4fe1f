"""`ipdf calibrate`: scores to log-likelihood ratios, fitted on development lists."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ipdf_core.cli import studies
from ipdf_core.cli.console import note, print_frame, print_json, warn
from ipdf_core.cli.options import Commas, ForceFlag, JsonFlag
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
    as_json: JsonFlag = False,
    force: ForceFlag = False,
) -> None:
    """Fit a calibration or a fusion on development lists, and apply it to others.

    Args:
        development: A development list a system; several are fused.
        apply: The lists to calibrate, matched by name.
        out: For lines of: enroll test llr
        prior: The target prior to fit best at. [default: 0.5]
        quality: A column of numbers to use too, such as duration.
        save: Save the calibration as JSON.
        load: Apply a saved one; fit nothing.
    """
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
