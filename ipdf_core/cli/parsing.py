"""What every command does with an option that is given several times, or several values."""

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import is_dataclass
from inspect import Parameter, Signature, signature
from typing import Any

from typer.core import TyperCommand, TyperOption

from ipdf_core.common.errors import InputError


class Command(TyperCommand):
    """An option that takes one value refuses a second, where Click would keep only the last.

    An option whose metavar ends in "..." takes all the words up to the next option.
    """

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options = [param for param in self.params if isinstance(param, TyperOption)]
        args = _spread(args, {o.opts[0] for o in options if (o.metavar or "").endswith("...")})
        single = [option for option in options if not (option.multiple or option.is_flag)]
        collector = copy(self)
        collector.params = [_collecting(p) if p in single else p for p in self.params]
        given = collector.make_parser(ctx).parse_args(list(args))[0]
        for option in single:
            if len(values := list(dict.fromkeys(given.get(option.name or "") or ()))) > 1:
                raise InputError(
                    f"{option.opts[0]} is given as {' and as '.join(map(repr, values))}, but it "
                    "takes one value. Give it once."
                )
        return super().parse_args(ctx, args)


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """A parameter that is a dataclass stands for its fields, so that commands can share options."""
    own = signature(command).parameters
    groups = {name: p.annotation for name, p in own.items() if is_dataclass(p.default)}
    members = {name: signature(group).parameters for name, group in groups.items()}
    flat = [p for name in own for p in members.get(name, {name: own[name]}).values()]

    def run(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{field: given.pop(field) for field in members[name]})
        command(**given)

    vars(run)["__signature__"] = Signature([p.replace(kind=Parameter.KEYWORD_ONLY) for p in flat])
    run.__doc__, run.__annotations__ = command.__doc__, {p.name: p.annotation for p in flat}
    return run if groups else command


def listed(values: Iterable[str] | None) -> tuple[str, ...]:
    """The values of an option that may be repeated, or list them with commas, or both."""
    parts = (part.strip() for value in values or () for part in value.split(","))
    return tuple(dict.fromkeys(filter(None, parts)))


def _collecting(option: Any) -> Any:
    option = copy(option)
    option.multiple = True
    return option


def _spread(words: list[str], flags: set[str]) -> list[str]:
    """Turns `--apply a b` into `--apply a --apply b`."""
    spread: list[str] = []
    for word in words:
        if len(spread) > 1 and spread[-2] in flags and not word.startswith("-"):
            spread.append(spread[-2])
        spread.append(word)
    return spread
