"""Anthropic's prompt cache, as platform.claude.com/docs/en/build-with-claude/prompt-caching describes it."""

import hashlib
import json
import threading
import time
from dataclasses import dataclass

CHARACTERS_A_TOKEN = 4
SHORTEST = 1_024  # tokens; a shorter prefix is silently not cached
LOOKBACK = 20  # blocks, counting the breakpoint's own
MOST_BREAKPOINTS = 4
LIFE = {"5m": 300, "1h": 3_600}


class TooManyBreakpoints(Exception):
    pass


@dataclass
class Totals:
    """Tokens of input."""

    input: int = 0
    cached: int = 0
    written: int = 0
    written_for_an_hour: int = 0  # a part of `written`

    @property
    def uncached(self):
        """With what was written to the cache."""
        return self.input - self.cached


@dataclass(frozen=True)
class Prefix:
    """A prompt up to the end of one block."""

    digest: str
    tokens: int
    ttl: str | None  # set at a breakpoint


class PromptCache:
    def __init__(self, clock=time.time):
        self.clock = clock
        self.totals = Totals()
        self._entries = {}  # a prefix's digest, to its life and the time of its last use
        self._lock = threading.Lock()

    def usage(self, request):
        """Read and write the cache for a request, and give the input's part of the response's `usage`."""
        prefixes = list(_prefixes(request))
        breakpoints = [index for index, prefix in enumerate(prefixes) if prefix.ttl]
        if len(breakpoints) > MOST_BREAKPOINTS:
            raise TooManyBreakpoints
        kept = [prefixes[index] for index in breakpoints if prefixes[index].tokens >= SHORTEST]
        with self._lock:
            now = self.clock()
            read = max((self._read(prefixes[: index + 1], now) for index in breakpoints), default=0)
            for prefix in kept:
                self._entries[prefix.digest] = (LIFE[prefix.ttl], now)
            written = max([read, *(prefix.tokens for prefix in kept)]) - read
            for_an_hour = max([read, *(prefix.tokens for prefix in kept if prefix.ttl == "1h")]) - read
            self.totals.input += prefixes[-1].tokens
            self.totals.cached += read
            self.totals.written += written
            self.totals.written_for_an_hour += for_an_hour
        return {
            "input_tokens": prefixes[-1].tokens - read - written,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": written,
            "cache_creation": {
                "ephemeral_5m_input_tokens": written - for_an_hour,
                "ephemeral_1h_input_tokens": for_an_hour,
            },
        }

    def _read(self, prefixes, now):
        """The tokens of the longest live entry in a breakpoint's reach, which is renewed."""
        for prefix in reversed(prefixes[-LOOKBACK:]):
            life, used = self._entries.get(prefix.digest, (0, now))
            if now < used + life:
                self._entries[prefix.digest] = (life, now)
                return prefix.tokens
        return 0


def blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _prefixes(request):
    # A change of these settings spoils the messages, but neither the tools nor the system prompt.
    settings = [request.get("tool_choice"), request.get("thinking")]
    placed = [("tools", tool) for tool in request.get("tools") or ()]
    placed += [("system", block) for block in blocks(request.get("system") or [])]
    placed += [([each["role"], settings], block) for each in request["messages"] for block in blocks(each["content"])]
    digest = hashlib.sha256(request["model"].encode())
    characters = 0
    for number, (place, block) in enumerate(placed, 1):
        content = {name: value for name, value in block.items() if name != "cache_control"}
        digest.update(json.dumps([place, content]).encode())
        characters += len(content["text"] if content.get("type") == "text" else json.dumps(content))
        automatic = request.get("cache_control") if number == len(placed) else None
        control = block.get("cache_control") or automatic
        yield Prefix(digest.hexdigest(), characters // CHARACTERS_A_TOKEN, control and control.get("ttl", "5m"))
