"""Turns :name into $n, so that the server binds the values."""

import re
from collections.abc import Mapping, Sequence

import numpy
import pandas
import psycopg

Parameters = Mapping[str, object] | Sequence[object] | None

_TOKEN = re.compile(
    r"""
      [eE]'(?:[^'\\]|\\.|'')*'
    | '[^']*' | "[^"]*"
    | (?P<tag>\$(?:[^\W\d]\w*)?\$) .*? (?P=tag)
    | --[^\n\r]*
    | (?P<comment>/\*)
    | ::
    | :(?P<name>[^\W\d]\w*)
    | [^\W\d][\w$]*
    """,
    re.VERBOSE | re.DOTALL,
)
_COMMENT_MARK = re.compile(r"/\*|\*/")


def bind(operation: str, parameters: Parameters) -> tuple[str, list[object]]:
    """Return the text and the values to send. A sequence is for text that already has $1, $2 and so on."""
    if isinstance(parameters, str | bytes):
        raise TypeError("parameters must be a mapping or a sequence of values, not a string")
    if isinstance(parameters, Mapping):
        operation, names = _number_names(operation)
        if missing := [name for name in names if name not in parameters]:
            raise psycopg.ProgrammingError(f"no value was given for :{missing[0]}")
        parameters = [parameters[name] for name in names]
    return operation, [] if parameters is None else [_plain(value) for value in parameters]


def _plain(value: object) -> object:
    if value is pandas.NaT or value is pandas.NA:  # psycopg would send NaT as a day in the year 48113.
        return None
    if isinstance(value, numpy.datetime64 | numpy.timedelta64):  # In nanoseconds, item() gives an int.
        value = value.astype(f"{value.dtype.kind}8[us]")
    return value.item() if isinstance(value, numpy.generic) else value


def _number_names(text: str) -> tuple[str, list[str]]:
    numbers: dict[str, int] = {}
    parts, copied, at = [], 0, 0
    while token := _TOKEN.search(text, at):
        at = token.end()
        if token["comment"]:
            at = _end_of_comment(text, token.start())
        elif name := token["name"]:
            # The space keeps LIMIT:n from becoming one identifier.
            parts += [text[copied : token.start()], f" ${numbers.setdefault(name, len(numbers) + 1)}"]
            copied = at
    return "".join([*parts, text[copied:]]), list(numbers)


def _end_of_comment(text: str, start: int) -> int:
    depth = 0
    for mark in _COMMENT_MARK.finditer(text, start):
        depth += 1 if mark[0] == "/*" else -1
        if depth == 0:
            return mark.end()
    return len(text)
