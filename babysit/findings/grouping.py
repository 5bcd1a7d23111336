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
APART, SAME_REVIEW = 0.4, 0.3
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


@dataclass(frozen=True)
class ClaimText:
    text: str
    author: str = ""
    path: str = ""
    line: int | None = None
    end_line: int | None = None
    commit: str = ""  # with the author, this tells one review from the next


def propose(items: Sequence[ClaimText], groups: Sequence[Sequence[int]] = ()) -> list[list[int]]:
    """Group the items, by index, with average linkage. The given groups may grow; they never split or join."""
    given = {index: group[0] for group in groups for index in group}
    members: dict[int, list[int]] = defaultdict(list)
    for index in range(len(items)):
        members[given.get(index, index)].append(index)
    settled = set(given.values())
    links: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))  # summed, between two groups
    for (one, other), similarity in _similarities(items, skip=set(given)).items():
        one, other = given.get(one, one), given.get(other, other)
        links[one][other] = links[other][one] = links[one][other] + similarity

    def mean(one: int, other: int) -> float:
        return 0 if {one, other} <= settled else links[one][other] / (len(members[one]) * len(members[other]))

    queue = sorted((-mean(one, other), one, other) for one in links for other in links[one] if one < other)
    while queue and -queue[0][0] >= ALIKE:
        score, kept, gone = heapq.heappop(queue)
        if kept not in members or gone not in members or mean(kept, gone) != -score:
            continue  # one of them has changed since
        members[kept] += members.pop(gone)
        settled |= {kept} if gone in settled else set()
        for other, total in links.pop(gone).items():
            links[kept][other] += total
        for other in [other for other in links[kept] if other in members and other != kept]:
            links[other][kept] = links[kept][other]
            heapq.heappush(queue, (-mean(kept, other), kept, other))
    return sorted(sorted(group) for group in members.values())


def is_repeat(one: ClaimText, other: ClaimText) -> bool:
    """Whether a reviewer says again what it said before, or another says exactly that."""
    ours, theirs = set(_terms(one.text)), set(_terms(other.text))
    same_place = one.path == other.path and not (one.line and other.line and _gap(one, other) > 3 * NEAR)
    return same_place and len(ours & theirs) >= (REPEAT if one.author == other.author else 1) * len(ours | theirs)


def _similarities(items: Sequence[ClaimText], skip: set[int]) -> dict[tuple[int, int], float]:
    """For the pairs that share a term and could be about the same file."""
    vectors = _vectors([item.text for item in items])
    words = [set(_terms(NAME.sub(" ", CODE.sub(" ", FENCE.sub(" ", item.text)[:LONGEST])))) for item in items]
    seen: dict[tuple[str, str | None], list[int]] = defaultdict(list)  # by term and path; None is any path
    found = {}
    for index in sorted(range(len(items)), key=lambda index: index not in skip):
        item, vector = items[index], vectors[index]
        if index not in skip:
            paths = (item.path, "") if item.path else (None,)
            shared = Counter(n for term in vector for path in paths for n in seen[term, path][-MOST_NEIGHBOURS:])
            for other, _ in shared.most_common(4 * MOST_NEIGHBOURS):
                cosine = sum(vector[term] * vectors[other][term] for term in vector.keys() & vectors[other].keys())
                # Two problems in one place name the same things, so names alone join nothing.
                if cosine >= REPEAT or len(words[index] & words[other]) >= 2:
                    found[other, index] = cosine * _weight(item, items[other], cosine)
        for term in vector:
            seen[term, item.path].append(index)
            seen[term, None].append(index)
    return found


def _weight(one: ClaimText, other: ClaimText, cosine: float) -> float:
    """How far the places and authors bear out a likeness of words."""
    if (one.author, one.commit) == (other.author, other.commit):
        # A reviewer seldom says one thing twice in a review, but often finds the same slip in two places.
        if one.line and other.line and _gap(one, other):
            return 0
        return 1 if cosine >= REPEAT else SAME_REVIEW
    if one.line and other.line and _gap(one, other) > NEAR:
        return APART
    return 1


def _gap(one: ClaimText, other: ClaimText) -> int:
    first, second = sorted((one, other), key=lambda item: item.line or 0)
    return max(0, (second.line or 0) - (first.end_line or first.line or 0))


def _vectors(texts: Sequence[str]) -> list[Vector]:
    """TF-IDF, of unit length."""
    counts = [Counter(_terms(text)) for text in texts]
    spread = Counter(term for terms in counts for term in terms)
    vectors = []
    for terms in counts:
        weights = {t: (1 + math.log(n)) * math.log((len(texts) + BACKGROUND) / spread[t]) for t, n in terms.items()}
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
