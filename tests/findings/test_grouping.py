from babysit.findings.grouping import ClaimText, is_repeat, propose

LOCK = "The TERM trap releases the lock and returns, so the script keeps writing without it."
LOCK_TOO = "On TERM the lock is released but the loop keeps writing, because the trap does not exit."


def test_one_problem_from_two_reviewers_on_different_lines_is_one_group():
    assert propose([ClaimText(LOCK, "a", "x.sh", 12), ClaimText(LOCK_TOO, "b", "x.sh", 8)]) == [[0, 1]]


def test_two_problems_on_one_line_stay_apart():
    texts = ["`order_total` ignores the discount.", "`order_total` crashes on None."]
    assert propose([ClaimText(text, author, "x.py", 3) for text, author in zip(texts, "ab", strict=True)]) == [[0], [1]]


def test_the_same_slip_in_two_places_stays_apart():
    assert propose(
        [ClaimText(LOCK, "a", "x.sh", 3), ClaimText(LOCK, "a", "x.sh", 9), ClaimText(LOCK, "b", "y.sh", 3)]
    ) == [
        [0],
        [1],
        [2],
    ]


def test_given_groups_grow_and_never_join():
    items = [ClaimText(LOCK, author, "x.sh", 3) for author in "abc"]
    groups = propose(items, [[0], [1]])
    assert sorted(map(len, groups)) == [1, 2]
    assert [0, 1] not in groups


def test_languages_without_spaces():
    texts = ["空のリストを渡すとゼロ除算で落ちます", "空のリストでゼロ除算が起きます", "変数名が分かりにくい"]
    assert propose([ClaimText(text, str(n), "x.py", 3) for n, text in enumerate(texts)]) == [[0, 1], [2]]


def test_a_repeat_is_the_same_words_in_the_same_place():
    first = ClaimText(LOCK, "a", "x.sh", 12)
    assert is_repeat(first, ClaimText(f"{LOCK} Still.", "a", "x.sh", 14))
    assert not is_repeat(first, ClaimText(LOCK_TOO, "a", "x.sh", 12))
    assert not is_repeat(first, ClaimText(LOCK, "a", "x.sh", 400))
