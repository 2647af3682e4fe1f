"""One HTML file that holds every result, draws its own plots and asks the network for nothing."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template

import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from ipdf_core.common.errors import InputError
from ipdf_core.evaluation.audit.findings import Audit
from ipdf_core.evaluation.conditions import groupings, title_of
from ipdf_core.evaluation.thresholds import at_equal_error
from ipdf_core.study import auditing, reproduce
from ipdf_core.study.analysis import Analysis
from ipdf_core.study.export import explanations
from ipdf_core.study.export.sheets import Sheet
from ipdf_core.study.export.tables import to_html
from ipdf_core.study.plots import Plots
from ipdf_core.study.results import Results, results
from ipdf_core.study.rows import Question
from ipdf_core.workspace.outputs import is_stream, writing

_DETAILED = 4  # systems; more bands or calibration curves than this hide each other
_LISTED = 10  # speakers and trials


def check_name(path: Path) -> None:
    if not (path.suffix.lower() in (".html", ".htm") or is_stream(path)) or path.is_dir():
        raise InputError(f"{path} is not an HTML file's name. Give one such as report.html.")


def write_report(
    analysis: Analysis,
    path: Path,
    system: str | None,
    rival: str | None,
    question: Question,
    trained_on: auditing.Ids | None = None,
) -> None:
    check_name(path)
    pair = analysis.pair(system, rival)
    command = reproduce.command(analysis, pair, str(path), question, trained_on)
    page = html_report(analysis, pair, command, question=question, trained_on=trained_on)
    with writing(path) as file:
        file.write(page.encode(errors="replace"))


def html_report(
    analysis: Analysis,
    pair: tuple[str, str | None],
    command: str = "",
    colours: Mapping[str, str] | None = None,
    question: Question | None = None,
    trained_on: auditing.Ids | None = None,
) -> str:
    """The verdict is on `pair`, whose systems come first. `command` gives the report again."""
    plots, question = Plots(analysis, colours), question or Question()
    table = results(analysis, replace(question, intervals=True, by=()))
    # Each other test set has a pair of its own.
    pairs = [pair, *(analysis.pair(n[0]) for n in analysis.test_sets if pair[0] not in n)]
    detailed = list(dict.fromkeys([*filter(None, pair), *analysis.ranking()]))[:_DETAILED]
    det = plots.det(bands=len(analysis.results) <= _DETAILED).update_layout(height=620)
    settings = pd.DataFrame(reproduce.settings(analysis), columns=["Setting", "Value"])
    body = [
        *_verdicts(table, pairs),
        *_audits(auditing.audits(analysis, trained_on=trained_on, first=pair[0])),
        _text("h2", "Error rates"),
        _sheet(table.sheet()),
        _figure(det, "det", explanations.DET),
        *_conditions(analysis, plots, question),
        _text("h2", "Calibration"),
        _side_by_side(
            _figure(plots.cost_by_prior(detailed), "cost", explanations.COST),
            _figure(plots.tippett(detailed), "tippett", explanations.TIPPETT),
        ),
    ]
    for number, name in enumerate(detailed, 1):
        body += _system(analysis, plots, name, number)
    body += [_text("h2", "How this was made"), *[_text("pre", command)] * bool(command)]
    body.append(f'<div id="settings">{_table(settings)}</div>')
    template = Template(files(__package__).joinpath("report.html").read_text(encoding="utf-8"))
    return template.substitute(body="\n".join(body), plotly=get_plotlyjs())


def _verdicts(table: Results, pairs: Sequence[tuple[str, str | None]]) -> Iterator[str]:
    analysis = table.analysis
    if analysis.scope:
        yield _text("p", analysis.scope, "warning")
    for pair in pairs:
        first, *others = analysis.verdicts(*pair)
        yield _text("p", first, "verdict")
        yield from (_text("p", sentence) for sentence in table.further_verdicts(*pair))
        if others:
            yield f"<details>{_text('summary', f'{pair[0]} against each other system')}<ul>"
            yield from (_text("li", sentence) for sentence in others)
            yield f"</ul>{_text('p', explanations.MANY_TESTS, 'note')}</details>"
    yield from (_text("p", warning, "warning") for warning in analysis.warnings)


def _audits(audits: Iterable[Audit]) -> Iterator[str]:
    yield _text("h2", "Audit")
    for number, found in enumerate(audits):
        yield f"<details{' open' * (number < 2)}>{_text('summary', found.summary)}"
        yield f"<ol>{''.join(_text('li', finding.sentence) for finding in found)}</ol>"
        yield _text("p", " ".join(found.gaps), "note") + "</details>"


def _conditions(analysis: Analysis, plots: Plots, question: Question) -> Iterator[str]:
    """The groups that were asked for; or else by each condition, but not by each side of it."""
    each = [(name,) for name in groupings(analysis.results)]
    for number, by in enumerate([question.by] if question.by else each, 1):
        table = results(analysis, replace(question, by=by))
        titles = (title_of(name, analysis.conditions) for name in table.question.by)
        yield _text("h2", f"By {' and '.join(titles)}")
        yield from (_text("p", sentence) for sentence in table.group_verdicts())
        yield _sheet(table.sheet())
        with suppress(InputError):  # only a number has a trend
            yield _figure(plots.trend(table.question), f"trend-{number}", "")


def _system(analysis: Analysis, plots: Plots, name: str, number: int) -> Iterator[str]:
    yield _text("h2", name)
    histogram = plots.distributions(name, at_equal_error(analysis[name].curve).threshold)
    drawn = [_figure(histogram, f"scores-{number}", "The threshold drawn is the EER's.")]
    if zoo := plots.zoo(name):
        drawn.append(_figure(zoo, f"zoo-{number}", explanations.ZOO))
    yield _side_by_side(*drawn)
    yield _table(analysis.thresholds(name).table)
    yield "<details><summary>Who fails, and the worst trials</summary>"
    if speakers := analysis.speakers(name):
        yield _text("h3", "Most errors at the EER threshold") + _table(speakers.table.head(_LISTED))
    for title, targets in (("Lowest targets", True), ("Highest non-targets", False)):
        yield _text("h3", title) + _table(analysis.worst(name, targets, _LISTED).table)
    yield "</details>"


def _sheet(sheet: Sheet) -> str:
    usual = _table(sheet.table.drop(columns=list(sheet.rare)))
    whole = f"<details><summary>All columns</summary>{_table(sheet.table)}</details>"
    return usual + whole * bool(sheet.rare) + _text("p", sheet.note, "note")


def _text(tag: str, text: str, kind: str = "") -> str:
    return f'<{tag} class="{kind}">{escape(text)}</{tag}>'


def _table(table: pd.DataFrame) -> str:
    return f'<div class="table">{to_html(table)}</div>'


def _side_by_side(*parts: str) -> str:
    return f'<div class="pair">{"".join(parts)}</div>'


def _figure(figure: go.Figure, name: str, caption: str) -> str:
    data = figure.to_json().replace("<", "\\u003c")  # so that no id can end the script element
    script = f'<script type="application/json">{data}</script>'
    return f'<figure id="{name}"><div></div>{script}{_text("figcaption", caption, "note")}</figure>'
