"""Claude Code, headless, with no tools but Babysit's."""

import json
import time
from decimal import Decimal
from pathlib import Path
from typing import Any

from babysit.agents import budgets
from babysit.agents.conversations import Setback
from babysit.agents.mcp_tools import SERVER
from babysit.agents.programs.program import Cause, Order, Program

SWITCHES = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # an @path in a quoted comment must not attach that file
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_MAX_RETRIES": "5",  # Babysit waits out a longer outage without holding a worker
    "ENABLE_TOOL_SEARCH": "false",
    "MAX_MCP_OUTPUT_TOKENS": "100000",
}
OVER_ITS_CAP = "error_max_budget_usd"
CAUSES = {"authentication_failed": Cause.SIGN_IN, "billing_error": Cause.BALANCE, "rate_limit": Cause.BUSY}
SETBACKS = {
    "prompt_too_long": Setback.TOO_LONG,
    "blocking_limit": Setback.TOO_LONG,
    "max_output_tokens": Setback.CUT_OFF,
}
TOKENS = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class ClaudeCode(Program):
    executable = "claude"
    package = "@anthropic-ai/claude-code"
    sign_in = "claude auth login"
    variables = (
        *("CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN"),
        *("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL", "ANTHROPIC_MODEL"),
    )

    def __init__(self, model: str, folder: Path) -> None:
        super().__init__(model, folder)
        self._messages: dict[str, int] = {}  # a message's usage is repeated with each of its blocks

    def arguments(self, order: Order) -> list[str]:
        servers = {SERVER: {"command": order.tools[0], "args": order.tools[1:]}}
        return [
            *("--print", "--output-format", "stream-json", "--verbose", "--no-session-persistence"),
            # Not --bare, which would also turn off a subscription's sign-in.
            *("--tools", "", "--restricted", "--disable-slash-commands"),
            *("--mcp-config", json.dumps({"mcpServers": servers}), "--strict-mcp-config"),
            *("--allowedTools", f"mcp__{SERVER}", "--permission-mode", "dontAsk"),
            *("--system-prompt", order.instructions, "--max-budget-usd", str(order.cost)),
            *([f"--model={self.model}"] if self.model else []),
        ]

    def environment(self, order: Order) -> dict[str, str]:
        return super().environment(order) | SWITCHES | {"MCP_TOOL_TIMEOUT": str(order.seconds * 1000)}

    def hear(self, event: dict[str, Any]) -> None:
        match event:
            case {"type": "system", "subtype": "init", "tools": tools}:
                foreign = [tool for tool in tools if not tool.startswith(f"mcp__{SERVER}__")]
                if foreign:
                    raise self.unconfined(foreign[0])
            case {"type": "assistant", "error": str(error)}:
                self.report.cause = CAUSES.get(error, Cause.UNKNOWN)
                self.report.setback = SETBACKS.get(error)
            case {"type": "assistant", "message": {"id": message, "usage": usage, "model": model}}:
                if message not in self._messages:
                    self._count_cache(model, usage)
                self._messages[message] = _tokens(usage)
                self.report.tokens = sum(self._messages.values())
            case {"type": "rate_limit_event", "rate_limit_info": {"status": "rejected", "resetsAt": int(reset)}}:
                self.report.wait = reset - time.time()
            case {"type": "result"}:
                self._conclude(event)

    def _count_cache(self, model: str, usage: dict[str, Any]) -> None:
        read = usage.get("cache_read_input_tokens") or 0
        written = usage.get("cache_creation_input_tokens") or 0
        saved = budgets.saved_by_cache(
            "anthropic",
            model,
            input_tokens=(usage.get("input_tokens") or 0) + read + written,
            cache_read_tokens=read,
            cache_write_tokens=written,
            cache_write_1h_tokens=(usage.get("cache_creation") or {}).get("ephemeral_1h_input_tokens", 0),
        )
        self.report.cached += read
        if saved is not None:
            self.report.saved = (self.report.saved or 0) + saved

    def _conclude(self, result: dict[str, Any]) -> None:
        report = self.report
        report.tokens = max(report.tokens, _tokens(result.get("usage", {})))
        report.cost = Decimal(str(result["total_cost_usd"])) if "total_cost_usd" in result else None
        report.finished = not result.get("is_error")
        if not report.finished:
            report.limit = "It reached the cap on a job's cost." if result.get("subtype") == OVER_ITS_CAP else ""
            report.setback = SETBACKS.get(result.get("terminal_reason", ""), report.setback)
            report.failure = result.get("result") or " ".join(result.get("errors", []))


def _tokens(usage: dict[str, Any]) -> int:
    return sum(usage.get(kind) or 0 for kind in TOKENS)
