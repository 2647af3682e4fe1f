"""A study's tables and figures as files for a paper."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ipdf_core.study.analysis import Analysis
from ipdf_core.study.export import sheets
from ipdf_core.study.figures import print_files, style
from ipdf_core.workspace.outputs import writing


def write_table(sheet: sheets.Sheet, path: Path) -> None:
    content = sheet.export(sheets.format_of(path))
    with writing(path) as file:
        file.write(content.encode(errors="replace"))


def figure_file(
    analysis: Analysis,
    plot: str,
    file_format: str,
    systems: Sequence[str] = (),
    by: Sequence[str] = (),
    bands: bool = False,
    colours: Mapping[str, str] | None = None,
) -> bytes:
    """Of the systems named or of all, with the study's scope written below."""
    return print_files.print_file(
        [analysis[name] for name in systems or analysis.names],
        plot,
        file_format,
        analysis.cost,
        colours=colours or style.colours(analysis.entries),
        by=analysis.conditions_named(by),
        bands=bands,
        scope=" ".join(filter(None, [analysis.scope or "All trials.", analysis.mismatch])),
    )


def write_figure(
    analysis: Analysis,
    path: Path,
    plot: str | None = None,
    systems: Sequence[str] = (),
    by: Sequence[str] = (),
    bands: bool = False,
) -> None:
    """The file's ending gives the format and, unless `plot` does, its name gives the plot."""
    plot, file_format = plot or print_files.plot_of(path), print_files.format_of(path)
    content = figure_file(analysis, plot, file_format, systems, by, bands)
    with writing(path) as file:
        file.write(content)
