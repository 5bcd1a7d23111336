"""Codex, headless, with no tools that reach a file or run a command but Babysit's."""

import json
import os
import tomllib
from pathlib import Path
from typing import Any

from babysit import process
from babysit.agents.conversations import Setback
from babysit.agents.mcp_tools import SERVER
from babysit.agents.programs.program import MOST_OUTPUT, Cause, Order, Program
from babysit.errors import Problem

# Codex refuses to start on a name that it does not know, so a version without one of these is not used.
FEATURES_OFF = (
    *("shell_tool", "unified_exec", "shell_snapshot", "view_image", "code_mode_host", "hooks"),
    *("apps", "plugins", "tool_suggest", "skill_mcp_dependency_install", "workspace_dependencies"),
    *("browser_use", "computer_use", "image_generation", "multi_agent", "multi_agent_v2"),
    *("goals", "memories", "sleep_tool", "unbounded_connection_retries"),
)
# No flag removes the tools that a model's entry in the catalogue asks for, so Codex is given a catalogue without them.
PLAIN_MODEL: dict[str, Any] = {
    "shell_type": "disabled",
    "apply_patch_tool_type": None,
    "tool_mode": None,
    "multi_agent_version": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
    "node_repl_disabled": True,
}
# All that is kept of the user's config.toml, which may also name hooks and other MCP servers.
USER_SETTINGS = ("model", "model_reasoning_effort", "cli_auth_credentials_store", "openai_base_url", "chatgpt_base_url")
SKILL_DEPTH = 7  # folders, below a folder of skills
OWN_TOOLS = ("command_execution", "file_change", "web_search", "collab_tool_call")
# Its output has no codes for errors, only these words.
CAUSES = {
    "401 Unauthorized": Cause.SIGN_IN,
    "sign in again": Cause.SIGN_IN,
    "Quota exceeded": Cause.BALANCE,
    "hit your usage limit": Cause.BALANCE,
    "429 Too Many Requests": Cause.BUSY,
}
SETBACKS = {"context window": Setback.TOO_LONG, "max_output_tokens": Setback.CUT_OFF}


class Codex(Program):
    executable = "codex"
    package = "@openai/codex"
    sign_in = "codex login"
    variables = ("CODEX_HOME", "CODEX_API_KEY", "CODEX_CA_CERTIFICATE")

    def arguments(self, order: Order) -> list[str]:
        return [
            *("exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"),
            *("--ignore-user-config", "--ignore-rules", "--strict-config"),
            *(f"--disable={feature}" for feature in FEATURES_OFF),
            *(f"--config={key}={_toml(value)}" for key, value in self._settings(order).items()),
            *([f"--model={self.model}"] if self.model else []),
            "-",
        ]

    def hear(self, event: dict[str, Any]) -> None:
        match event:
            case {"item": {"type": kind}} if kind in OWN_TOOLS:
                raise self.unconfined(kind)
            case {"type": "turn.completed", "usage": usage}:
                self.report.tokens += usage["input_tokens"] + usage["output_tokens"]
                self.report.cached += usage.get("cached_input_tokens", 0)
                self.report.finished = True
            case {"type": "turn.failed", "error": {"message": message}}:
                self.report.failure = message
                self.report.cause = next((CAUSES[words] for words in CAUSES if words in message), Cause.UNKNOWN)
                self.report.setback = next((SETBACKS[words] for words in SETBACKS if words in message), None)

    def _settings(self, order: Order) -> dict[str, Any]:
        server = {
            "command": order.tools[0],
            "args": order.tools[1:],
            "required": True,
            "default_tools_approval_mode": "approve",
            "tool_timeout_sec": order.seconds,
        }
        return {
            **_user_settings(),
            **{f"mcp_servers.{SERVER}.{key}": value for key, value in server.items()},
            "model_catalog_json": str(self._catalogue(order)),
            "developer_instructions": order.instructions,
            "web_search": "disabled",
            "analytics.enabled": False,
            # A $name in a quoted comment would load that skill, and no one switch turns them all off.
            "skills.config": [{"path": str(file), "enabled": False} for file in _skills()],
            "skills.bundled.enabled": False,
            "skills.include_instructions": False,
            "project_root_markers": [],
            "project_doc_max_bytes": 0,
            "tool_output_token_limit": 100_000,
        }

    def _catalogue(self, order: Order) -> Path:
        argv = [self.executable, "debug", "models"]
        listed = process.run(argv, env=self.environment(order), seconds=60, max_bytes=MOST_OUTPUT, cwd=self.empty)
        try:
            models = [model | PLAIN_MODEL for model in json.loads(listed.out)["models"]]
        except (ValueError, KeyError, TypeError):
            raise Problem(f"`codex debug models` listed no models. Update Codex. {listed.err[-300:]}") from None
        file = self.folder / "models.json"
        file.write_text(json.dumps({"models": models}))
        return file


def _user_settings() -> dict[str, str]:
    file = _home() / "config.toml"
    try:
        settings = tomllib.loads(file.read_text()) if file.exists() else {}
    except (OSError, ValueError) as error:
        raise Problem(f"{file} cannot be read: {error}. Mend it.") from None
    if settings.get("model_provider", "openai") != "openai":
        raise Problem(f"{file} names another provider than OpenAI. Reach it with the agent openai-chat:MODEL instead.")
    return {key: settings[key] for key in USER_SETTINGS if key in settings}


def _skills() -> list[Path]:
    folders = (_home() / "skills", Path.home() / ".agents/skills", Path("/etc/codex/skills"))
    patterns = ["*/" * depth + "SKILL.md" for depth in range(SKILL_DEPTH)]  # unlike **, these follow links
    return sorted({file.resolve() for folder in folders for pattern in patterns for file in folder.glob(pattern)})


def _home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)
