"""All that a tab shows, as one value, and its spelling as the query of a URL."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from ipdf_core.common.errors import InputError
from ipdf_core.evaluation.costs import DEFAULT_COST, PRESETS, Cost, as_cost, as_costs
from ipdf_core.scoring.system import System
from ipdf_core.study.filtering import Filter, conditions_in

Query = Mapping[str, Sequence[str]]
Value = TypeVar("Value")

MAX_SYSTEMS = 24
NO_SYSTEMS = "none"  # in a URL, where no word at all means the workspace's usual ones
ALL_TRIALS, OWN_COST = "All trials", "custom"
UNITS = {"utterance": "id", "session": "session", "speaker": "speaker"}  # to enrol by

_NUMBERS = re.compile(r"p ([^,]+)(?:, miss (\S+), fa (\S+))?")  # as in `Cost.name`


@dataclass(frozen=True)
class View:
    """Pages are drawn from a view, and a control gives a new one. Nothing else decides a result.

    `workspace`, `study` and `draft` are links, which `places` resolves. The score lists on show
    are the draft's or, without one, the saved study's. A choice that the visitor never made is
    absent, so that each workspace gives its own default.
    """

    workspace: str
    study: str = ""
    draft: str = ""
    systems: tuple[System, ...] | None = None
    cost: str = DEFAULT_COST  # a preset, or OWN_COST
    own_cost: Cost = field(default_factory=Cost)
    more_costs: tuple[Cost, ...] = ()
    filter: Filter = field(default_factory=Filter)
    enroll_by: str = "id"
    choices: tuple[tuple[str, tuple[str, ...]], ...] = ()  # those of single pages, by their keys

    @property
    def costs(self) -> tuple[Cost, ...]:
        return as_costs([PRESETS.get(self.cost, self.own_cost), *self.more_costs])

    @property
    def shared(self) -> "View":
        """Without the choices of single pages."""
        return replace(self, choices=())

    def costing(self, first: Cost, *others: Cost) -> "View":
        own = self.own_cost if first.preset else first
        return replace(self, cost=first.preset or OWN_COST, own_cost=own, more_costs=others)

    def query(self) -> dict[str, list[str]]:
        """What `parse` reads back. It always names the workspace and the cost."""
        own, systems = self.own_cost, [system.text() for system in self.systems or ()]
        numbers = {"p_target": own.priors, "c_miss": [own.c_miss], "c_fa": [own.c_fa]}
        spelt: dict[str, Iterable[object]] = {
            "workspace": [self.workspace],
            "study": filter(None, [self.study]),
            "draft": filter(None, [self.draft]),
            "system": [NO_SYSTEMS] if self.systems == () else systems,
            "cost": [self.cost],
            **(numbers if self.cost == OWN_COST or own != Cost() else {}),
            "more_costs": [cost.name for cost in self.more_costs],
            "condition": filter(None, [self.filter.condition]),
            "common": ["true"] * self.filter.common,
            "equalise": self.filter.equalise,
            "enroll_by": [
                unit for unit, column in UNITS.items() if "id" != column == self.enroll_by
            ],
            **dict(self.choices),
        }
        return {key: words for key, each in spelt.items() if (words := [*map(str, each)])}

    @classmethod
    def parse(cls, query: Query, problems: list[str]) -> "View":
        """`query` must name the workspace. What cannot be read is left out, and is a problem."""
        rest = {key: tuple(words) for key, words in query.items()}

        def every(key: str, read: Callable[[str], Value]) -> tuple[Value, ...]:
            values = []
            for word in filter(None, rest.pop(key, ())):
                try:
                    values.append(read(word))
                except (ValueError, KeyError) as error:
                    why = error.for_page if isinstance(error, InputError) else ""
                    problems.append(f"The link's {key} {word!r} is left out. {why}".strip())
            return tuple(dict.fromkeys(values))

        def last(key: str, read: Callable[[str], Value], usual: Value) -> Value:
            return (usual, *every(key, read))[-1]

        chosen = "system" in rest
        rest["system"] = tuple(word for word in rest.get("system", ()) if word != NO_SYSTEMS)
        if len(systems := every("system", System.parse)) > MAX_SYSTEMS:
            problems.append(f"Only the link's first {MAX_SYSTEMS} systems are shown.")
        priors = every("p_target", lambda word: Cost(float(word)).priors[0])
        costs = [last(key, _weight, 1.0) for key in ("c_miss", "c_fa")]
        return cls(
            last("workspace", str, ""),
            last("study", str, ""),
            last("draft", str, ""),
            systems[:MAX_SYSTEMS] if chosen else None,
            last("cost", lambda word: word if word == OWN_COST else as_cost(word).name, cls.cost),
            _cost_of(priors or Cost().priors, *costs),
            every("more_costs", _named_cost),
            Filter(
                last(
                    "condition", lambda word: () if word == ALL_TRIALS else conditions_in(word), ()
                ),
                last("common", lambda word: word.lower() == "true", False),
                every("equalise", str),
            ),
            last("enroll_by", UNITS.__getitem__, "id"),
            tuple(sorted((key, words) for key, words in rest.items() if words)),
        )

    def words(self, key: str) -> list[str]:
        """How the URL spells one setting; empty where it was never chosen."""
        return self.query().get(key, [])

    def word(self, key: str, usual: str = "") -> str:
        return [usual, *self.words(key)][-1]

    def choosing(self, **words: Sequence[str]) -> "View":
        """With these settings, as the URL spells them. An empty list forgets one."""
        return self.parse({key: each for key, each in (self.query() | words).items() if each}, [])


def _weight(word: str) -> float:
    return Cost(c_miss=float(word)).c_miss


def _cost_of(priors: Sequence[float], c_miss: float, c_fa: float) -> Cost:
    return Cost(tuple(priors) if priors[1:] else priors[0], c_miss, c_fa)


def _named_cost(name: str) -> Cost:
    if not (found := _NUMBERS.fullmatch(name)):
        return as_cost(name)
    priors, c_miss, c_fa = found.groups("1")
    return _cost_of([*map(float, re.split(r"(?<!e)\+", priors))], float(c_miss), float(c_fa))
