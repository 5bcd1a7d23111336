"""The stand-in's prompt cache, which the benchmarks' figures rest on."""

import pytest

from tests.support.prompt_cache import PromptCache, TooManyBreakpoints

MARK = {"cache_control": {"type": "ephemeral"}}


def text(letter, tokens, **more):
    return {"type": "text", "text": letter * 4 * tokens, **more}


def ask(cache, *content, model="sample", **more):
    """The tokens that were read, written and neither."""
    usage = cache.usage({"model": model, "messages": [{"role": "user", "content": list(content)}], **more})
    return usage["cache_read_input_tokens"], usage["cache_creation_input_tokens"], usage["input_tokens"]


def test_an_entry_is_written_only_at_a_breakpoint():
    cache = PromptCache()
    assert ask(cache, text("a", 2000)) == (0, 0, 2000)
    assert ask(cache, text("a", 2000), text("b", 10), **MARK) == (0, 2010, 0)
    assert ask(cache, text("a", 2000, **MARK), text("c", 10)) == (0, 2000, 10)
    assert ask(cache, text("a", 2000), text("d", 10), **MARK) == (2000, 10, 0)
    assert (cache.totals.input, cache.totals.cached, cache.totals.uncached) == (8030, 2000, 6030)


def test_a_short_prefix_is_not_cached():
    cache = PromptCache()
    assert [ask(cache, text("a", 1023), **MARK) for _ in range(2)] == [(0, 0, 1023)] * 2


@pytest.mark.parametrize("change", [{"model": "other"}, {"tools": [{}]}, {"system": "x"}, {"tool_choice": "any"}])
def test_a_change_before_the_messages_spoils_them(change):
    cache = PromptCache()
    ask(cache, text("a", 2000), **MARK)
    assert ask(cache, text("a", 2000), **MARK, **change)[0] == 0


@pytest.mark.parametrize(("added", "read"), [(19, 2000), (20, 0)])
def test_a_breakpoint_looks_back_twenty_blocks(added, read):
    cache = PromptCache()
    ask(cache, text("a", 2000), **MARK)
    assert ask(cache, text("a", 2000), *[text("b", 1)] * added, **MARK)[0] == read


@pytest.mark.parametrize(("ttl", "life"), [("5m", 300), ("1h", 3600)])
def test_an_entry_lives_on_from_its_last_use(ttl, life):
    times = iter([0, life - 1, 2 * life - 2, 3 * life])
    cache = PromptCache(lambda: next(times))
    reads = [ask(cache, text("a", 2000), cache_control={"ttl": ttl})[0] for _ in range(4)]
    assert reads == [0, 2000, 2000, 0]


def test_the_automatic_breakpoint_is_one_of_four():
    with pytest.raises(TooManyBreakpoints):
        ask(PromptCache(), *[text("a", 1, **MARK)] * 4, text("b", 1), **MARK)
