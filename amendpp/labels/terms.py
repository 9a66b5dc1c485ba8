"""A criterion as a list of terms, in which two spellings of one thing are equal: "≥ 2" and "at least two"."""

import re
from functools import lru_cache
from itertools import pairwise, product

from amendpp.criteria.text import fold
from amendpp.labels.vocabulary import COMPARATORS, CONNECTIVES, NEGATED, PHRASES, TENS, TRAILING_BOUNDS, WORDS

_TOKEN = re.compile(
    r"[^\W\d_][^\W_]*|\d+(?:,\d{3}(?!\d))*(?:[.,]\d+)?(?:st|nd|rd|th|[abc]\b)?|[<>=≤≥⩽⩾≦≧%+&×]"
    r"|−\d*\.?\d+|\.(?<![\w.]\.)\d+"
)
# What only letter case or a hyphen's place can tell: "HER2-" is negative, "-2.5" is not the end of a range, and the
# "A" of "hepatitis A" is not an article.
_NEGATIVE = re.compile(
    r"-(?:(?<=[A-Z0-9]-)(?<![\s(]\d-)(?<![\s(]\d\d-)(?=[\s,;./)]|\Z)(?!\s\d)|(?<=\(-)(?=\))|(?<=[A-Z0-9] -)\Z|ve\b)"
)
_MINUS = re.compile(r"-(?<![\w%)]-)(?<![\d%] -)(?<!years -)(?=\.?\d)")
_LETTER_A = re.compile(r"A(?<=[a-z] A)(?![\w'-])")
_BETWEEN = re.compile(r"(between (?:[^\d,;]{0,15})\d\S*(?: \S+)?) and (?=\d)")
_SPACED_THOUSANDS = re.compile(r"(?<=\d) 000\b")
_SUBSTAGE = re.compile(r"(i{1,3}|iv)([abc])")
_GRADED = frozenset("stage class grade phase type asa nyha axis level".split())
_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}
_BOUND_REACH = 6
_REWRITTEN_WORDS = {"i", "iv", "hundred", "thousand", *NEGATED}
_REWRITTEN_PAIRS = {
    *(phrase[-2:] for phrase in PHRASES),
    *product(("or", "and"), TRAILING_BOUNDS),
    *product((*TENS.values(), "or"), "123456789"),
    *((str(number),) * 2 for number in range(100)),
}


def terms(text: str) -> list[str]:
    """The terms of a cleaned text. Punctuation is dropped."""
    if " A" in text:
        text = _LETTER_A.sub("Å", text)
    if not text.isascii():
        text = text.replace("–", "-").replace("−", "-")
    text = _MINUS.sub("−", fold(_NEGATIVE.sub(" negative ", text))) if "-" in text else fold(text)
    if "n't" in text:
        text = text.replace("can't", "not").replace("won't", "not").replace("n't", " not")
    if " 000" in text:
        text = _SPACED_THOUSANDS.sub("000", text)
    if "between" in text:
        text = _BETWEEN.sub(r"\1 ", text)
    tokens = _TOKEN.findall(text.replace("+ve", "+"))
    found = list(map(term_of, tokens))
    if _REWRITTEN_WORDS.isdisjoint(found) and _REWRITTEN_PAIRS.isdisjoint(pairwise(found)):
        return found
    rewritten = [""]
    for position, term in enumerate(found):
        rewritten.append(term)
        if term in _REWRITTEN_WORDS or (rewritten[-2], term) in _REWRITTEN_PAIRS:
            _rewrite_end(rewritten, tokens, position)
    return rewritten[1:]


def is_number(term: str) -> bool:
    """Whether a term is a number, as opposed to a name such as "her2" or "4th"."""
    return term[-1].isdigit() and term[0] in "-0123456789"


@lru_cache(maxsize=2**16)
def term_of(token: str) -> str:
    """The one form of a lower-case word or number."""
    if token in WORDS:
        return WORDS[token]
    if token[0] in "−.0123456789" and token[-1].isdigit():
        digits = re.sub(r"(?<!^0),(?=\d{3}(?!\d))", "", token).replace(",", ".").replace("−", "-")
        return f"{float(digits):.15g}" if digits.count(".") < 2 and len(digits) < 16 else f"#{digits}"
    if substage := _SUBSTAGE.fullmatch(token):
        return _ROMAN[substage[1]] + substage[2]
    if len(token) < 4:
        return token
    if token[-1] == "s" and token[-2] not in "sui" and token not in ("aids", "sars", "equals"):
        token = token[:-3] + "y" if token.endswith("ies") else token[:-1]
    return WORDS.get(token) or token.replace("ae", "e").replace("oe", "e").replace("isation", "ization")


def _rewrite_end(found: list[str], tokens: list[str], position: int) -> None:
    """Rewrite the last terms of `found`, now that the token at `position` has joined them."""
    before, term = found[-2:]
    following = term_of(tokens[position + 1]) if position + 1 < len(tokens) else "."
    if term in NEGATED:
        found[-1:] = "not", NEGATED[term]
    elif term in _ROMAN:
        graded = not _GRADED.isdisjoint(found[-6:]) and following != "e"
        found[-1] = _ROMAN[term] if graded else "intravenous" if term == "iv" else term
    elif term in ("hundred", "thousand") and before.isdigit():
        found[-2:] = [before + ("00" if term == "hundred" else "000")]
    elif term.isdigit() and tokens[position - 1] in TENS:
        found[-2:] = [before[0] + term]
    elif term == before and tokens[position - 1].isalpha():  # "four (4)"
        del found[-1]
    elif (
        term in TRAILING_BOUNDS
        and before in CONNECTIVES
        and following not in ("than", "=")
        and not is_number(following)
    ):
        _lead_with_bound(found, TRAILING_BOUNDS[term])
    if found[-2] == "or" and found[-1].isdigit():
        _list_as_range(found)
    while (phrase := tuple(found[-3:])) in PHRASES or (phrase := phrase[-2:]) in PHRASES:
        found[-len(phrase) :] = [PHRASES[phrase]]


def _list_as_range(found: list[str]) -> None:
    """Turn "0, 1 or 2" into the two ends that "0-2" has."""
    first = len(found) - 2
    while found[first - 1] == str(int(found[-1]) - (len(found) - 1 - first)):
        first -= 1
    if first < len(found) - 2:
        del found[first + 1 : -1]


def _lead_with_bound(found: list[str], bound: str) -> None:
    """Turn "18 years or older" into "≥ 18 years"."""
    for position in range(len(found) - 3, max(0, len(found) - 3 - _BOUND_REACH), -1):
        if is_number(found[position]):
            del found[-2:]
            if found[position - 1] not in COMPARATORS:
                found.insert(position, bound)
            return
