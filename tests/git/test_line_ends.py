"""A change keeps a file's line ends, last newline, byte order mark and mode."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from babysit.git import handwritten, layout, patches, trees
from babysit.git.mirror import EXECUTABLE, Mirror
from tests.support.sample import diff

BEFORE = "a\nb\nc\nd\n"
AFTER = "A\nb\nnew\nc\nD\n"
LAYOUTS = [
    (BEFORE, AFTER),
    ("a\r\nb\r\nc\r\nd\r\n", "A\r\nb\r\nnew\r\nc\r\nD\r\n"),
    ("\ufeffa\nb\nc\nd\n", "\ufeffA\nb\nnew\nc\nD\n"),
    ("a\nb\nc\nd", "A\nb\nnew\nc\nD"),
    ("\ufeffa\r\nb\r\nc\r\nd", "\ufeffA\r\nb\r\nnew\r\nc\r\nD"),
    ("a\nb\r\nc\nd\r\n", "A\nb\r\nnew\r\nc\nD\r\n"),
]


@pytest.mark.parametrize(("old", "right"), LAYOUTS)
@pytest.mark.parametrize("typed", [new for _, new in LAYOUTS])
def test_a_new_text_takes_the_old_ones_layout(old, typed, right):
    assert layout.kept(old, typed) == right


@pytest.mark.parametrize(
    ("old", "new", "right"),
    [
        ("", "a\r\nb", "a\r\nb"),
        ("a\r\n", "", ""),
        ("a\r\nb", "a\nb\nc\n", "a\r\nb\r\nc"),
        ("\ufeffa\r\n", "first\na\n", "\ufefffirst\r\na\r\n"),
        ("a\n\nb", "a\n\n", "a\n\n"),
        ("a\x0cb\rc\r\n", "a\x0cb\rc\nd\n", "a\x0cb\rc\r\nd\r\n"),
    ],
)
def test_the_edges_of_a_text(old, new, right):
    assert layout.kept(old, new) == right


@given(st.text("ab\r\n\ufeff"))
def test_writing_back_what_was_read_changes_nothing(text):
    if text.startswith("\ufeff\ufeff") or text.endswith("\r"):
        return  # a second mark, or half a line end, is no layout
    assert layout.kept(text, layout.with_lf(text)) == text


@pytest.fixture
def mirror(tmp_path):
    return Mirror.open(tmp_path / "mirror")


def tree_of(mirror, files):
    return trees.edited(mirror, mirror.text("mktree"), files)


def texts(mirror, tree):
    return {path: mirror.read(tree, path).decode() for path in mirror.files(tree)}


@pytest.mark.slow
@pytest.mark.parametrize(("old", "right"), LAYOUTS)
def test_a_diff_applies_however_it_was_written(mirror, old, right):
    start = tree_of(mirror, {"é f": old})
    with_lf = diff("é f", BEFORE, AFTER)
    by_git = trees.patch_between(mirror, start, tree_of(mirror, {"é f": right}))
    for written in (with_lf, with_lf.replace("\n", "\r\n"), "\ufeff" + with_lf, by_git, by_git.replace("\r", "")):
        assert handwritten.as_patch(mirror, start, written) == by_git
    assert texts(mirror, trees.patched(mirror, start, by_git)) == {"é f": right}


@pytest.mark.slow
@pytest.mark.parametrize(("old", "new"), [("a\r\nb\r\n", "a\nb\n"), ("a", "a\n"), ("\ufeffa\n", "a\n")])
def test_a_diff_that_changes_only_a_files_layout_means_it(mirror, old, new):
    start = tree_of(mirror, {"meant": old, "other": "a\r\n"})
    meant = trees.patch_between(mirror, start, trees.edited(mirror, start, {"meant": new, "new": "x\r\ny"}))
    tree = handwritten.applied(mirror, start, meant + diff("other", "a\n", "b\n"))
    assert texts(mirror, tree) == {"meant": new, "new": "x\r\ny", "other": "b\r\n"}


@pytest.mark.slow
def test_a_renamed_script_keeps_its_layout_and_mode(mirror):
    start = tree_of(mirror, {"old": "#!\r\na\r\n", "gone": "\ufeffa\r\n"})
    rename = (
        "diff --git a/old b/new\nrename from old\nrename to new\n--- a/old\n+++ b/new\n@@ -1,2 +1,2 @@\n #!\n-a\n+b\n"
    )
    delete = "--- a/gone\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n"
    tree = handwritten.applied(mirror, start, rename + delete)
    assert (texts(mirror, tree), mirror.files(tree)["new"].mode) == ({"new": "#!\r\nb\r\n"}, EXECUTABLE)


@pytest.mark.slow
def test_in_a_mixed_file_the_lines_that_are_named_are_changed(mirror):
    start = tree_of(mirror, {"f": "top\n" + "a\r\nb\r\nc\r\n" + "a\nb\nc\n" + "end\n"})
    (file,) = patches.parse(handwritten.as_patch(mirror, start, "--- f\n+++ f\n@@ -2,3 +2,3 @@\n a\n-b\n+B\n c\n"))
    assert (file.removed, file.added) == (("b\r",), ("B\r",))


@pytest.mark.slow
def test_a_stored_patch_is_applied_to_the_byte_or_not_at_all(mirror):
    with pytest.raises(trees.DoesNotApply):
        trees.patched(mirror, tree_of(mirror, {"f": "a\r\n"}), diff("f", "a\n", "b\n"))
