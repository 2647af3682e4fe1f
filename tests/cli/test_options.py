"""What every command does with its options."""

from typing import get_args

import pytest

from ipdf_core.cli import _COMMANDS, application
from ipdf_core.cli.studies import ListOptions


@pytest.fixture(scope="module")
def cli():
    return application()


@pytest.mark.parametrize("command", _COMMANDS)
def test_every_option_has_help_no_number_is_rounded_and_an_output_can_be_forced(cli, command):
    arguments = cli[command].assemble_argument_collection(parse_docstring=True)
    options = {each.name: each for each in arguments if not each.children}
    assert [name for name, each in options.items() if not each.parameter.help] == []
    for each in options.values():
        if int in (each.hint, *get_args(each.hint)):
            assert each.parameter.converter, f"{each.name} should be Whole"
    replaces = {"--out", "--figure", "--save", "--rttm"} & set(options) and command != "enroll"
    assert ("--force" in options) == bool(replaces)


def test_arguments_may_stand_among_the_options(cli):
    words = "calibrate a --key [1] b --apply c d --columns -,enroll --quality x,y --quality x,z"
    given = cli.parse_args(words)[1].arguments
    assert [path.name for path in given["development"] + given["apply"]] == list("abcd")
    assert given["quality"] == ("x", "y", "z")
    lists: ListOptions = given["lists"]
    assert (lists.key[0].name, lists.columns) == ("[1]", "-,enroll")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("cluster --speakers 1.5", "'1.5' is not a whole number"),
        ("cluster --speakers 0", "--speakers"),
        ("app --port 70000", "--port"),
        ("eval a --kye b", "--key"),
        ("audit", "SCORES"),
        ("score", "--out"),
        ("tabel", "table"),
    ],
)
def test_a_mistake_of_usage_has_status_2_and_points_to_the_help(ipdf, words, message):
    status, out, err = ipdf(*words.split())
    assert (status, out) == (2, "")
    assert message in err and "--help' for help" in err
