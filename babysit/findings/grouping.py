"""The engine's proposal of which claims share a cause. It needs no model, and errs towards keeping
claims apart, since a wrong merge can hide a bug."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

ALIKE = 0.17  # the mean similarity at which two groups join
REPEAT = 0.7
NEAR = 10  # lines
# What similarity is worth less for, where both claims have a place.
APART = 0.4
SAME_REVIEW = 0.3
BACKGROUND = 20  # imagined other claims, without which two alone would share only "common" words
LONGEST = 4_000  # characters of a claim that are compared
MOST_TERMS = 40
MOST_NEIGHBOURS = 12  # claims that one is compared with through each term, which keeps the work linear

FENCE = re.compile(r"(?ms)^(`{3,}|~{3,}).*?(^\1|\Z)")
CODE = re.compile(r"`[^`\n]*`")
WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[\u3040-\u9fff\uac00-\ud7af]+|[^\W\d_a-zA-Z]+")
NAME = re.compile(r"\b\w*(?:[a-z][A-Z]|_)\w*", re.ASCII)
COMMON = frozenset(
    """a add after all also an and any are as at be because been before being both but by can cause causing change
    code consider could do does doesn ensure even for from has have here how if in instead into is issue it its lead
    leading line may might more new no not now of on once only or other potential potentially rather same should since
    so still such than that the their them then there these they this to use used uses using was when where which
    while will with without would you your""".split()  # noqa: SIM905
)
Vector = dict[str, float]
Seen = dict[tuple[str, str | None], list[int]]  # items, by term and path; None is any path


@dataclass(frozen=True)
class ClaimText:
    text: str
    author: str = ""
    path: str = ""
    line: int | None = None
    end_line: int | None = None
    commit: str = ""  # with the author, this tells one review from the next
    part_of: int | None = None  # the claim that it was restated from


def propose(items: Sequence[ClaimText], groups: Sequence[Sequence[int]] = ()) -> list[list[int]]:
    """Group the items, by index, with average linkage. The given groups may grow; they never split or join."""
    given = {index: group[0] for group in groups for index in group}
    members: dict[int, list[int]] = defaultdict(list)
    for index in range(len(items)):
        members[given.get(index, index)].append(index)
    settled = set(given.values())
    links: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))  # summed, between two groups
    for pair, similarity in _similarities(items, skip=set(given)).items():
        one, other = (given.get(index, index) for index in pair)
        total = links[one][other] + similarity
        links[one][other] = total
        links[other][one] = total

    def mean(one: int, other: int) -> float:
        if one in settled and other in settled:
            return 0
        return links[one][other] / (len(members[one]) * len(members[other]))

    # Scores are negated, since a heap gives its smallest first.
    queue = sorted((-mean(one, other), one, other) for one in links for other in links[one] if one < other)
    while queue and -queue[0][0] >= ALIKE:
        score, kept, gone = heapq.heappop(queue)
        if kept not in members or gone not in members or mean(kept, gone) != -score:
            continue  # one of them has changed since
        members[kept] += members.pop(gone)
        if gone in settled:
            settled.add(kept)
        for other, total in links.pop(gone).items():
            links[kept][other] += total
        neighbours = [other for other in links[kept] if other in members and other != kept]
        for other in neighbours:
            links[other][kept] = links[kept][other]
            heapq.heappush(queue, (-mean(kept, other), kept, other))
    return sorted(sorted(group) for group in members.values())


def is_repeat(one: ClaimText, other: ClaimText) -> bool:
    """Whether a reviewer says again what it said before, or another says exactly that."""
    if one.path != other.path or _are_apart(one, other, by=3 * NEAR):
        return False
    ours = set(_terms(one.text))
    theirs = set(_terms(other.text))
    share_needed = REPEAT if one.author == other.author else 1
    return len(ours & theirs) >= share_needed * len(ours | theirs)


def _similarities(items: Sequence[ClaimText], skip: set[int]) -> dict[tuple[int, int], float]:
    """For the pairs that share a term and could be about the same file."""
    vectors = _vectors([item.text for item in items])
    words = [_plain_words(item.text) for item in items]
    seen: Seen = defaultdict(list)
    found = {}
    skipped_first = sorted(range(len(items)), key=lambda index: index not in skip)
    for index in skipped_first:
        item = items[index]
        vector = vectors[index]
        if index not in skip:
            for other in _neighbours(item, vector, seen):
                cosine = _cosine(vector, vectors[other])
                # Two problems in one place name the same things, so names alone join nothing.
                if cosine >= REPEAT or len(words[index] & words[other]) >= 2:
                    found[other, index] = cosine * _weight(item, items[other], cosine)
        for term in vector:
            seen[term, item.path].append(index)
            seen[term, None].append(index)
    return found


def _neighbours(item: ClaimText, vector: Vector, seen: Seen) -> list[int]:
    """Of the items seen so far, those that share the most terms with this one."""
    paths = (item.path, "") if item.path else (None,)
    shared = Counter[int]()
    for term in vector:
        for path in paths:
            shared.update(seen[term, path][-MOST_NEIGHBOURS:])
    return [index for index, _ in shared.most_common(4 * MOST_NEIGHBOURS)]


def _cosine(one: Vector, other: Vector) -> float:
    return sum(one[term] * other[term] for term in one.keys() & other.keys())


def _plain_words(text: str) -> set[str]:
    """Its terms, less code and identifiers."""
    prose = FENCE.sub(" ", text)[:LONGEST]
    prose = CODE.sub(" ", prose)
    prose = NAME.sub(" ", prose)
    return set(_terms(prose))


def _weight(one: ClaimText, other: ClaimText, cosine: float) -> float:
    """How far the places and authors bear out a likeness of words."""
    were_told_apart = one.part_of is not None and one.part_of == other.part_of
    if were_told_apart and one.text != other.text:
        return 0
    if one.author == other.author and one.commit == other.commit:
        # A reviewer seldom says one thing twice in a review, but often finds the same slip in two places.
        if _are_apart(one, other, by=0):
            return 0
        return 1 if cosine >= REPEAT else SAME_REVIEW
    if _are_apart(one, other, by=NEAR):
        return APART
    return 1


def _are_apart(one: ClaimText, other: ClaimText, *, by: int) -> bool:
    """By more than so many lines. A claim with no line is apart from nothing."""
    if not one.line or not other.line:
        return False
    if one.line <= other.line:
        gap = other.line - (one.end_line or one.line)
    else:
        gap = one.line - (other.end_line or other.line)
    return gap > by


def _vectors(texts: Sequence[str]) -> list[Vector]:
    """TF-IDF, of unit length."""
    counts = [Counter(_terms(text)) for text in texts]
    spread = Counter(term for terms in counts for term in terms)
    vectors = []
    for terms in counts:
        weights = {}
        for term, times in terms.items():
            rarity = math.log((len(texts) + BACKGROUND) / spread[term])
            weights[term] = (1 + math.log(times)) * rarity
        kept = heapq.nlargest(MOST_TERMS, weights, key=lambda term: (spread[term] > 1, weights[term]))
        length = math.hypot(*weights.values())
        vectors.append({term: weights[term] / length for term in kept})
    return vectors


def _terms(text: str) -> list[str]:
    """Stems of words, identifiers whole as well as in parts, and pairs of characters where no spaces are used."""
    prose = (FENCE.sub(" ", text).strip() or text)[:LONGEST]
    terms = [name.lower() for name in NAME.findall(prose)]
    for word in map(str.lower, WORD.findall(prose)):
        if word[0] >= "\u3040":
            terms += [word[start : start + 2] for start in range(max(1, len(word) - 1))]
        elif len(word) > 1 and word not in COMMON:
            terms.append(re.sub(r"(?<=\w{3})(ing|ed|es|s|e|ly)$", "", word))
    return terms
