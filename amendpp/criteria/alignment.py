"""Which criteria of one version became which of the next, through reordering, splits and merges."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from rapidfuzz.fuzz import ratio

from amendpp.criteria.parser import Criterion

_OLD, _NEW = 0, 1
# Shares of words in common: to be one criterion, the same when it also holds the same place, and to be a part.
_SIMILAR, _SIMILAR_IN_PLACE, _CONTAINED = 0.45, 0.2, 0.6
_OTHER_SECTION_PENALTY = 0.1
# A word finds only this many criteria, the nearest by position, which keeps the time linear.
_POSTINGS = 12
_CANDIDATES = 4


@dataclass(slots=True, eq=False)
class Match:
    """Positions of old criteria, and of the new ones that they became. One side is empty for an addition or removal."""

    old: list[int] = field(default_factory=list)
    new: list[int] = field(default_factory=list)


def align(old: Sequence[Criterion], new: Sequence[Criterion], words: Callable[[str], set[str]]) -> list[Match]:
    """Put each criterion in exactly one match, in the order of the new version.

    `words` gives the words that tell a criterion from others. It is asked only about those that changed.
    """
    aligner = _Aligner(old, new)
    aligner.match_equal()
    if aligner.free(_OLD) and aligner.free(_NEW):
        aligner.match_changed(words)
    return aligner.in_order()


class _Aligner:
    def __init__(self, old: Sequence[Criterion], new: Sequence[Criterion]) -> None:
        self.sides = old, new
        self.matches: tuple[dict[int, Match], dict[int, Match]] = {}, {}
        self.words: tuple[dict[int, set[str]], dict[int, set[str]]] = {}, {}
        self.pooled: dict[Match, tuple[set[str], set[str]]] = {}
        """For each changed match, all the words of its old side and of its new side."""

    def free(self, side: int) -> list[int]:
        return [position for position in range(len(self.sides[side])) if position not in self.matches[side]]

    def match_equal(self) -> None:
        """Pair equal texts within their section, and then across sections."""
        for by_section in (True, False):
            waiting = defaultdict(list)
            for position in reversed(self.free(_NEW)):
                criterion = self.sides[_NEW][position]
                waiting[criterion.text, criterion.section if by_section else ""].append(position)
            for position in self.free(_OLD):
                criterion = self.sides[_OLD][position]
                if others := waiting.get((criterion.text, criterion.section if by_section else "")):
                    other = others.pop()
                    self.matches[_OLD][position] = self.matches[_NEW][other] = Match([position], [other])

    def match_changed(self, words: Callable[[str], set[str]]) -> None:
        for side in (_OLD, _NEW):
            self.words[side].update({at: words(self.sides[side][at].text) for at in self.free(side)})
        self._match_similar()
        for side in (_NEW, _OLD):
            self._match_parts(side)
        self._match_in_place()
        self._join_recut()

    def in_order(self) -> list[Match]:
        removed = defaultdict(list)
        place = -1
        for position in range(len(self.sides[_OLD])):
            if match := self.matches[_OLD].get(position):
                place = match.new[-1]
            else:
                removed[place].append(Match([position], []))
        ordered = removed[-1]
        for position in range(len(self.sides[_NEW])):
            match = self.matches[_NEW].get(position) or Match([], [position])
            if match.new[0] == position:
                ordered.append(match)
            ordered += removed.get(position, ())
        return ordered

    def _match_similar(self) -> None:
        pairs = [
            (self._similarity(position, other), -abs(position - other), position, other)
            for position, others in self._candidates(_OLD)
            for other in others
        ]
        for similarity, _, position, other in sorted(pairs, reverse=True):
            if similarity >= _SIMILAR and position not in self.matches[_OLD] and other not in self.matches[_NEW]:
                self._add(self._add(Match(), _OLD, position), _NEW, other)

    def _match_parts(self, side: int) -> None:
        """Give a free criterion to the counterpart whose unexplained words hold most of its own."""
        far = 1 - side
        for position, others in self._candidates(side):
            own = self.words[side][position]
            share, other = max(((self._held(own, far, other), other) for other in others), default=(0, 0))
            if share >= _CONTAINED:
                self._add(self.matches[far].get(other) or self._add(Match(), far, other), side, position)

    def _match_in_place(self) -> None:
        """A criterion that was rewritten keeps its place after the one before it."""
        for position in self.free(_OLD):
            before = self.matches[_OLD].get(position - 1)
            other = before.new[-1] + 1 if before else 0
            free = other in self.words[_NEW] and other not in self.matches[_NEW]
            if (before or not position) and free and self._alike_in_place(position, other):
                self._add(self._add(Match(), _OLD, position), _NEW, other)

    def _join_recut(self) -> None:
        """Join neighbours when words only crossed the cut between them."""
        for position, following in pairwise(sorted(self.words[_OLD])):
            first, second = self.matches[_OLD].get(position), self.matches[_OLD].get(following)
            if (
                not first
                or not second
                or first is second
                or (following, second.new[0]) != (position + 1, first.new[-1] + 1)
            ):
                continue
            ahead, behind = self.pooled[first], self.pooled[second]
            changed = behind[_OLD] ^ behind[_NEW]
            crossed = sum((word in ahead[_NEW]) == (word in behind[_OLD]) != (word in ahead[_OLD]) for word in changed)
            if crossed > 1 and crossed >= _CONTAINED * len(changed):
                for side, positions in ((_OLD, second.old), (_NEW, second.new)):
                    for member in positions:
                        self._add(first, side, member)

    def _add(self, match: Match, side: int, position: int) -> Match:
        members = match.new if side else match.old
        members.insert(bisect(members, position), position)
        self.matches[side][position] = match
        self.pooled.setdefault(match, (set(), set()))[side].update(self.words[side][position])
        return match

    def _similarity(self, position: int, other: int) -> float:
        old, new = self.words[_OLD][position], self.words[_NEW][other]
        moved = self.sides[_OLD][position].section != self.sides[_NEW][other].section
        return 2 * len(old & new) / (len(old) + len(new) or 1) - moved * _OTHER_SECTION_PENALTY

    def _alike_in_place(self, position: int, other: int) -> bool:
        """A short criterion may share no whole word with its correction or its abbreviation."""
        short, long = sorted((self.sides[_OLD][position].text, self.sides[_NEW][other].text), key=len)
        return (
            self._similarity(position, other) >= _SIMILAR_IN_PLACE
            or (len(long) < 40 and ratio(short.lower(), long.lower()) >= 75)
            or short.rstrip(".;") == "".join(word[0] for word in long.upper().split())
        )

    def _held(self, own: set[str], far: int, other: int) -> float:
        if not (match := self.matches[far].get(other)):
            return len(own & self.words[far][other]) / len(own)
        # Parts often repeat their opening, so a word that is already explained counts neither way.
        fresh = own - self.pooled[match][1 - far]
        return len(fresh & self.pooled[match][far]) / len(fresh) if len(fresh) >= min(2, len(own)) else 0

    def _candidates(self, side: int) -> list[tuple[int, list[int]]]:
        """For each free criterion of `side`, the changed ones opposite that share most words with it."""
        free, opposite = [at for at in self.words[side] if at not in self.matches[side]], self.words[1 - side]
        if len(opposite) <= _POSTINGS or len(free) <= _POSTINGS:  # an index would cost more than it saves
            return [(at, self._closest(self.words[side][at], opposite)) for at in free if self.words[side][at]]
        postings = defaultdict(list)
        for other, words in opposite.items():
            for word in words:
                postings[word].append(other)
        stretch = len(self.sides[1 - side]) / len(self.sides[side])
        found = []
        for position in free:
            hits: list[int] = []
            for word in self.words[side][position]:
                others = postings.get(word, [])
                start = max(0, bisect(others, position * stretch) - _POSTINGS // 2) if len(others) > _POSTINGS else 0
                hits += others[start : start + _POSTINGS]
            found.append((position, [other for other, _ in Counter(hits).most_common(_CANDIDATES)]))
        return found

    @staticmethod
    def _closest(own: set[str], opposite: dict[int, set[str]]) -> list[int]:
        shared = sorted([(-len(own & words), other) for other, words in opposite.items()])
        return [other for count, other in shared[:_CANDIDATES] if count]
