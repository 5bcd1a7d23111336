"""What makes a stack, and what follows for each layer."""

import pytest

from babysit.environments.recipes import recipe_for
from babysit.errors import Problem
from babysit.pulls.models import Pull
from tests.support import sample


def stack_of(babysit, pull):
    return [int(url.rpartition("/")[2]) for url in babysit.status(pull)["stack"]]


def test_each_layer_shows_the_stack_in_order(babysit, approver, layers):
    for pull in layers[1:]:
        babysit.watch(pull)

    for pull in layers[1:]:
        assert stack_of(babysit, pull) == [1, 2, 3]
        for page in (approver.pull(pull), approver.scope(pull)):
            shown = page.soup.select_one("nav.stack")
            assert [" ".join(each.text.split()) for each in shown.select("li")] == [
                "#1 Add arithmetic (not watched)",
                "#2 Add a cart",
                "#3 Add a till",
            ]
            assert shown.select_one("[aria-current]").text.startswith(f"#{pull.number} ")
    assert approver.open("/").text.count("Stack: #1 → #2 → #3") == 2


def test_a_stack_that_forks_says_where(babysit, approver, layers):
    layers[0].repository.open_pull("Add tips", {"tips.py": ""}, parent=layers[0])
    babysit.watch(layers[0])
    assert stack_of(babysit, layers[0]) == [1, 2, 3, 4]
    assert "#4 Add tips (on #1, not watched)" in approver.pull(layers[0]).text


def test_a_child_is_not_ready_while_its_parent_is_open(babysit, layers):
    bottom, middle, _ = layers
    babysit.watch(bottom)
    babysit.watch(middle)
    assert babysit.state(bottom) == "ready"
    assert babysit.reasons(middle) == {"parent_open": "It builds on #1, “Add arithmetic”, which is still open."}


def test_a_child_of_a_merged_parent_is_to_be_retargeted(babysit, layers):
    bottom, middle, _ = layers
    babysit.watch(bottom)
    babysit.watch(middle)
    bottom.repository.squash(bottom, deletes_branch=False)
    babysit.sync()
    assert "which is merged. Change it to main." in babysit.reasons(middle)["parent_ended"]

    bare = bottom.repository.bare  # the branch lives on, as a trunk of its own
    bare.git("update-ref", f"refs/heads/{bottom.branch}", middle.head)
    Pull.objects.get(number=2).want_read()
    babysit.sync()
    assert "parent_ended" not in babysit.reasons(middle)


def test_settings_and_rules_come_from_the_trunk(babysit, layers):
    bottom, middle, _ = layers
    bottom.repository.commit({".babysit.toml": 'verify = ["the trunk\'s"]\n'})
    bottom.repository.required_checks = ["lint"]
    bottom.push({".babysit.toml": 'verify = ["the parent\'s"]\n'})
    babysit.watch(middle)

    pull = Pull.objects.get()
    assert list(recipe_for(pull, pull.head, "cart.py").verify) == ["the trunk's"]
    assert "lint" in babysit.reasons(middle)["required_check_missing"]


def test_a_forks_branch_is_no_layer(babysit, hub, layers):
    repository = layers[0].repository
    visitor = repository.open_pull("From a fork", {"fork.py": ""}, fork=True, author="sample-visitor")
    visitor.branch = layers[0].branch
    babysit.watch(visitor)
    babysit.watch(layers[1])
    assert stack_of(babysit, visitor) == []
    assert stack_of(babysit, layers[1]) == [1, 2, 3]


def test_pull_requests_that_point_at_each_other(babysit, layers):
    layers[0].parent = layers[1]
    babysit.watch(layers[1])
    assert "unreadable" not in babysit.reasons(layers[1])


@pytest.mark.parametrize(("is_native", "said"), [(False, "leaves #2, #3"), (True, "blocks #2, #3")])
def test_the_page_says_what_a_push_does_to_the_children(babysit, approver, layers, is_native, said):
    for pull in layers:
        pull.in_github_stack = is_native
    babysit.settle(layers[0], sample.ADD)
    assert f"A push here {said}, higher in the stack" in approver.scope(layers[0]).text


def test_no_merge_commit_goes_into_one_of_githubs_stacks(babysit, hub, approver, layers):
    bottom, middle, _ = layers
    bottom.in_github_stack = middle.in_github_stack = True
    bottom.push({"more.py": ""})
    babysit.watch(middle)
    assert "Rebase the stack on GitHub." in approver.scope(middle).text
    approver.approve(middle, everything=True)
    babysit.sync()
    assert hub.writes == []


@pytest.mark.parametrize(("status", "said"), [(502, "GitHub failed to answer"), (403, "GitHub refused")])
def test_a_failure_to_list_the_stack_is_not_taken_for_none(babysit, hub, layers, status, said):
    hub.fail("head=acme", status, times=None)
    with pytest.raises(Problem, match=said):
        babysit.watch(layers[1])


def test_an_approval_to_merge_one_base_is_not_used_for_another(babysit, hub, approver, layers):
    bottom, middle, top = layers
    bottom.push({"one.py": ""})
    middle.push({"other.py": ""})
    babysit.watch(top)
    approver.approve(top, everything=True)
    top.parent = bottom
    babysit.sync()
    assert hub.writes == []


def test_a_server_without_stacks_still_has_plain_chains(babysit, hub, layers):
    hub.fail("NativeStack", times=None, how="errors", message="Field 'stack' doesn't exist on type 'PullRequest'")
    babysit.watch(layers[1])
    assert any("NativeStack" in request for request in hub.requests)
    assert stack_of(babysit, layers[1]) == [1, 2, 3]
