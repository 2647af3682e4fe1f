"""One HTML file that holds every result, draws its own plots and asks the network for nothing."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape
from importlib.metadata import version
from importlib.resources import files
from string import Template

import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from ipdf_core.errors import InputError
from ipdf_core.evaluation.breakdown import by_speaker, worst_trials
from ipdf_core.evaluation.cautions import cautions
from ipdf_core.evaluation.costs import Cost
from ipdf_core.evaluation.intervals import paired_test, ranked
from ipdf_core.evaluation.thresholds import at_equal_error
from ipdf_core.evaluation.trials import ScoredTrials
from ipdf_core.export import explanations
from ipdf_core.export.summary import (
    condition_table,
    conditions_of,
    cost_note,
    interval_note,
    summary_table,
    threshold_table,
)
from ipdf_core.export.tables import to_html
from ipdf_core.figures import scores as figures
from ipdf_core.figures import style
from ipdf_core.figures.det import det_figure

_DETAILED = 4  # systems; more bands or calibration curves than this hide each other
_LISTED = 10  # speakers and trials


def html_report(
    results: Sequence[ScoredTrials],
    cost: Cost,
    settings: Mapping[str, object],
    command: str = "",
    colours: Mapping[str, str] | None = None,
    scope: str = "",
) -> str:
    """`scope` says which trials these are. `settings` and `command` give the same figures again."""
    colours = colours or style.colours(result.name for result in results)
    best = ranked(results)[:_DETAILED]
    body = [
        *([_text("p", scope, "warning")] if scope else []),
        *_verdict(results),
        *_error_rates(results, cost, colours),
        *_conditions(results, cost),
        *_calibration(best, cost, colours),
        *(
            part
            for number, result in enumerate(best, 1)
            for part in _system(result, cost, colours[result.name], number)
        ),
        *_reproduction({**settings, "Costs": cost, "IPDF Lab": version("ipdf-lab")}, command),
    ]
    template = Template(files(__package__).joinpath("report.html").read_text(encoding="utf-8"))
    return template.substitute(body="\n".join(body), plotly=get_plotlyjs())


def _verdict(results: Sequence[ScoredTrials]) -> Iterator[str]:
    best, *others = ranked(results)
    sentences = [_against(best, other) for other in others]
    yield _text("p", sentences[0] if others else explanations.alone(best), "verdict")
    own = [warning for result in results for warning in result.warnings]
    yield from (
        _text("p", warning, "warning") for warning in dict.fromkeys(cautions(results) + own)
    )
    if len(sentences) > 1:
        yield "<details><summary>The lowest EER against each other system</summary><ul>"
        yield from (_text("li", sentence) for sentence in sentences[1:])
        yield f"</ul>{_text('p', explanations.MANY_TESTS, 'note')}</details>"


def _against(best: ScoredTrials, other: ScoredTrials) -> str:
    try:
        return paired_test(best, other).sentence
    except InputError as error:  # each system's own figures still stand
        return str(error)


def _error_rates(
    results: Sequence[ScoredTrials], cost: Cost, colours: Mapping[str, str]
) -> Iterator[str]:
    yield _text("h2", "Error rates")
    yield _table(summary_table(results, cost, with_intervals=True))
    yield _text("p", f"{cost_note(cost)} {interval_note(results)}", "note")
    figure = det_figure(results, colours, cost, bands=len(results) <= _DETAILED, rule_of_30=True)
    yield _figure(figure.update_layout(height=620), "det", explanations.DET)


def _conditions(results: Sequence[ScoredTrials], cost: Cost) -> Iterator[str]:
    for condition in conditions_of(results):
        yield _text("h2", f"By {condition}")
        yield _table(condition_table(results, condition, cost))
        yield _text("p", explanations.CONDITIONS, "note")


def _calibration(
    results: Sequence[ScoredTrials], cost: Cost, colours: Mapping[str, str]
) -> Iterator[str]:
    yield _text("h2", "Calibration")
    yield _side_by_side(
        _figure(figures.cost_figure(results, colours, cost), "cost", explanations.COST),
        _figure(figures.tippett_figure(results, colours), "tippett", explanations.TIPPETT),
    )


def _system(result: ScoredTrials, cost: Cost, colour: str, number: int) -> Iterator[str]:
    yield _text("h2", result.name)
    histogram = figures.distribution_figure(result, at_equal_error(result.curve).threshold)
    plots = [_figure(histogram, f"scores-{number}", "The threshold drawn is the EER's.")]
    if (speakers := by_speaker(result)) is not None:
        plots.append(
            _figure(figures.zoo_figure(speakers, colour), f"zoo-{number}", explanations.ZOO)
        )
    yield _side_by_side(*plots)
    yield _table(threshold_table(result, cost))
    yield "<details><summary>Who fails, and the worst trials</summary>"
    if speakers is not None:
        yield _text("h3", "Most errors at the EER threshold") + _table(speakers.head(_LISTED))
    yield _text("h3", "Lowest targets") + _table(worst_trials(result, True, _LISTED))
    yield _text("h3", "Highest non-targets") + _table(worst_trials(result, False, _LISTED))
    yield "</details>"


def _reproduction(settings: Mapping[str, object], command: str) -> Iterator[str]:
    yield _text("h2", "How this was made")
    if command:
        yield _text("pre", command)
    table = pd.DataFrame({"Setting": list(settings), "Value": map(str, settings.values())})
    yield f'<div id="settings">{_table(table)}</div>'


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
