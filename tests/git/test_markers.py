import pytest

from babysit.git import markers

HEAD, BASE = "a" * 40, "b" * 40
BY_GIT = f"Changes\n=======\n<<<<<<< {HEAD}:old\nours\n||||||| 1234567\nwas\n=======\ntheirs\n>>>>>>> {BASE}\nend\n"
TEXT = markers.relabelled(BY_GIT, HEAD, BASE)


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_the_labels_name_no_commit(end):
    text = markers.relabelled(BY_GIT.replace("\n", end), HEAD, BASE)
    assert text == TEXT.replace("\n", end)
    assert "1234567" not in text
    assert markers.hunks(text) == [markers.Hunk(3, f"ours{end}", f"was{end}", f"theirs{end}")]


@pytest.mark.parametrize(
    ("resolved", "left"),
    [
        ("Changes\n=======\nours\ntheirs\nend\n", []),
        ("Changes\n=======\nours\n=======\ntheirs\nend\n", ["======="]),
        ("ours\r\n>>>>>>> base branch\r\n", [">>>>>>> base branch"]),
        ("<<<<<<<\nours\n", ["<<<<<<<"]),
        ("a <<<<<<< b\n========\n", []),
    ],
)
def test_a_marker_is_told_from_the_files_own_lines(resolved, left):
    assert markers.left_in(resolved, TEXT) == left


@pytest.mark.parametrize(
    ("resolved", "is_within"),
    [
        ("Changes\n=======\nend\nChanges\n=======\nend\n", True),
        ("Changes\n=======\nnew\nend\nChanges\n=======\nnewer\nend\n", True),
        ("News\n=======\nours\nend\nChanges\n=======\nours\nend\n", False),
        ("Changes\n=======\nours\nend\n", False),
        ("Changes\n=======\nend\nChanges\n=======\nend\nmore\n", False),
    ],
)
def test_what_git_merged_must_stay(resolved, is_within):
    assert markers.changes_only_hunks(resolved, TEXT * 2) is is_within
