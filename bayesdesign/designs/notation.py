"""The field's notation, as in ``20A+/20B- | 20AB+ | 2B?``."""

import re
from dataclasses import dataclass

from bayesdesign.errors import InputError, shorten
from bayesdesign.spec import limits

SIGNS = {"+": "+", "-": "-", "?": "?", "\u2212": "-", "\u2013": "-"}  # word processors turn - into the last two
_CUE = re.compile(r"\(\s*([^()\s][^()]*?)\s*\)|([^\W\d_])")
_COUNT = re.compile(r"\s*([0-9]{0,9})\s*")
_EXAMPLE = 'Write a count, cues and a sign, as in "20A+/20B- | 20AB+ | 2B?". Longer names go in parentheses: 20(CS+)+.'


@dataclass(frozen=True)
class Term:
    """So many trials of some cues, reinforced (+), not reinforced (-) or as a probe (?)."""

    count: int
    cues: tuple[str, ...]
    sign: str


def parse(text: str) -> list[list[Term]]:
    """The phases, each a list of intermixed terms."""
    phases: list[list[Term]] = [[]]
    at = total = 0
    while True:
        term, at = _term(text, at)
        phases[-1].append(term)
        total += term.count
        if total > limits.TRIALS or len(phases) > limits.STAGES:
            raise InputError(
                "the design is too long.", f"Keep to {limits.TRIALS:,} trials in {limits.STAGES:,} phases."
            )
        if at == len(text):
            return phases
        if text[at] not in "/|":
            raise _fault(text, at, "/ or | is missing")
        if text[at] == "|":
            phases.append([])
        at += 1


def _term(text: str, start: int) -> tuple[Term, int]:
    number = _COUNT.match(text, start)
    assert number is not None
    count, at, cues = int(number[1] or 1), number.end(), []
    while cue := _CUE.match(text, at, at + limits.NAME_LENGTH):
        name = cue[1] or cue[2]
        if name in cues or not name.isprintable():
            raise _fault(text, at, f"the cue {name!r} is repeated or unprintable")
        cues.append(name)
        at = _skip_spaces(text, cue.end())
    if not cues:
        raise _fault(text, at, "a cue is missing")
    if text[at : at + 1] not in SIGNS:
        raise _fault(text, at, "the sign (+, - or ?) is missing")
    if count == 0:
        raise _fault(text, start, "a count is 0")
    return Term(count, tuple(cues), SIGNS[text[at]]), _skip_spaces(text, at + 1)


def _skip_spaces(text: str, at: int) -> int:
    while text[at : at + 1].isspace():
        at += 1
    return at


def _fault(text: str, at: int, problem: str) -> InputError:
    return InputError(f"{problem} at character {at + 1}, after {shorten(text[max(0, at - 20) : at])}.", _EXAMPLE)
