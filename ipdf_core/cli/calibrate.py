"""`ipdf calibrate`: scores to log-likelihood ratios, fitted on development lists."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ipdf_core.cli import studies
from ipdf_core.cli.console import JsonFlag, note, print_json, print_table, warn
from ipdf_core.cli.parsing import listed
from ipdf_core.common.errors import InputError


def calibrate(
    development: Annotated[
        list[Path] | None, typer.Argument(help="A development list a system; several are fused.")
    ] = None,
    key: studies.KeyOption = None,
    apply: Annotated[
        list[Path] | None,
        typer.Option(metavar="LIST...", help="The lists to calibrate, matched by name."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="For lines of: enroll test llr")] = None,
    prior: Annotated[
        float | None, typer.Option(help="The target prior to fit best at.", show_default="0.5")
    ] = None,
    quality: Annotated[
        list[str] | None, typer.Option(help="A column of numbers to use too, such as duration.")
    ] = None,
    save: Annotated[Path | None, typer.Option(help="Save the calibration as JSON.")] = None,
    load: Annotated[Path | None, typer.Option(help="Apply a saved one; fit nothing.")] = None,
    given: studies.ListOptions = studies.AS_WRITTEN,
    strict: studies.StrictFlag = False,
    metadata: studies.MetadataOption = None,
    equalise: studies.EqualiseOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Fit a calibration or a fusion on development lists, and apply it to others."""
    from ipdf_core.calibration import held_out
    from ipdf_core.study import calibration_file, fusion
    from ipdf_core.study.export.scores import write_lines

    if bool(development) == bool(load) or (load and (key or quality or equalise or prior)):
        raise InputError(
            "Give development lists and the options of their fit, or else --load FILE."
        )
    if bool(apply) != bool(out) or (load and not apply) or len(key or ()) > 1:
        raise InputError("Give --apply LIST with --out FILE, and at most one --key.")

    reading = given.arguments()["reading"]
    warnings: list[str] = []
    if load:
        calibration = calibration_file.read_calibration(load)
    else:
        study = studies.of_lists(development or (), key, given)
        studies.arrange(study, (), None, True, metadata=metadata, equalise=equalise, strict=strict)
        fitted_on, at = study.analysis.results, 0.5 if prior is None else prior
        calibration = held_out.fit_calibration(fitted_on, at, listed(quality))
        warnings = [*study.warnings, *held_out.fit_warnings(fitted_on[0])]
    calibration = replace(
        calibration,
        lower_is_better=given.lower_is_better or calibration.lower_is_better,
        scale=reading.scale or calibration.scale,
    )
    if apply and out:
        made = fusion.applied(calibration, apply, metadata or (), reading, strict)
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
        print_table(["Term", "Weight"], fusion.weights_table(calibration).to_numpy().tolist())
