"""A recipe's parts as people and agents write them. Each reader raises Problem with what is wrong."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import unquote, urlsplit

from babysit.environments import catalog, services, variables, versions
from babysit.environments.folder import strings
from babysit.environments.values import Service, Tool
from babysit.errors import Problem

NAME_AND_VERSION = re.compile(r"([^\s@:=<>]+)\s*(?:[@:]|==?)?\s*(.*)")
SERVICE_SETTINGS = ("version", "port", "user", "password", "database")
MOST = 20  # tools, and services


def commands(value: object, label: str) -> tuple[str, ...]:
    return tuple(command.replace("\r\n", "\n").strip() for command in _texts(value, label) if command.strip())


def tools(value: object, label: str) -> tuple[Tool, ...]:
    """{python = "3.12"}, or ["python 3.12"]."""
    if isinstance(value, dict):
        if any(isinstance(version, float) for version in value.values()):
            raise Problem(f'{label} has a version without quotes, and 3.10 would be read as 3.1. Write "3.10".')
        value = [f"{name} {version}" for name, version in value.items()]
    return tuple(_tool(text, label) for text in _entries(value, label))


def servers(value: object, label: str) -> tuple[Service, ...]:
    """{postgres = {port = 5433}}, or ["postgres 16", "redis://localhost:6380"]."""
    if isinstance(value, dict):
        found = [_service(name, given, label) for name, given in value.items()]
    elif isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
        found = [_service(str(e.get("name", "")), {k: v for k, v in e.items() if k != "name"}, label) for e in value]
    else:
        found = [_service_from_text(text, label) for text in _entries(value, label)]
    if len({service.port for service in found}) < len(found):
        raise Problem(f"{label} has two services on one port. Give one of them another.")
    return tuple(found)


def env(value: object, label: str) -> tuple[tuple[str, str], ...]:
    """A table, or lines of NAME=value."""
    if not isinstance(value, dict):
        lines = [line.strip() for text in _texts(value, label) for line in text.splitlines()]
        value = dict(_assignment(line, label) for line in lines if line and not line.startswith("#"))
    for name, given in value.items():
        if not variables.is_settable(name):
            raise Problem(f"{label} cannot set `{name}`: that is no variable's name, or the sandbox sets it.")
        if isinstance(given, dict | list) or "\0" in str(given):
            raise Problem(f"`{name}` in {label} must be a string.")
    return tuple((name, str(given).lower() if type(given) is bool else str(given)) for name, given in value.items())


def _texts(value: object, label: str) -> list[str]:
    listed = [value] if isinstance(value, str) else value
    if listed != strings(listed):
        raise Problem(f"{label} must be a string or a list of strings.")
    return strings(listed)


def _entries(value: object, label: str) -> list[str]:
    """One on each line, or with commas between."""
    entries = [entry.strip() for text in _texts(value, label) for entry in re.split(r"\n|,(?=\s*[A-Za-z])", text)]
    if len(entries) > MOST:
        raise Problem(f"{label} has more than {MOST} entries.")
    return list(filter(None, entries))


def _tool(text: str, label: str) -> Tool:
    found = NAME_AND_VERSION.fullmatch(text.lower())
    name, given = (catalog.ALIASES.get(found[1], found[1]), found[2]) if found else ("", "")
    wanted = "" if given in ("*", "latest") else re.sub(r"^v|\.[x*]$", "", given).replace(" or ", "|")
    if not (catalog.NAME.fullmatch(name) and versions.is_valid(wanted)):
        raise Problem(f"`{text}` in {label} is no tool. Write a name and a version, such as `python 3.12`.")
    return Tool(name, wanted)


def _service_from_text(text: str, label: str) -> Service:
    if "://" not in text:
        name, version = re.split(r"[\s:@]+|$", text, maxsplit=1)
        return _service(name, version, label)
    try:
        url = urlsplit(text)
        given = {"port": url.port, "user": url.username, "password": url.password, "database": url.path.strip("/")}
    except ValueError:
        raise Problem(
            f"`{text}` in {label} is no address. Write postgres://USER:PASSWORD@localhost:PORT/NAME."
        ) from None
    return _service(url.scheme, {name: unquote(str(value)) for name, value in given.items() if value}, label)


def _service(name: str, given: object, label: str) -> Service:
    if not (service := services.named(name)):
        raise Problem(f"`{name}` in {label} is no service that Babysit has. Use postgres, redis, mysql or mongodb.")
    settings: Mapping[str, Any] = given if isinstance(given, dict) else {"version": "" if given is True else given}
    if unknown := sorted(settings.keys() - set(SERVICE_SETTINGS)):
        raise Problem(f"`{unknown[0]}` of `{name}` in {label} is no setting. Use {', '.join(SERVICE_SETTINGS)}.")
    texts: dict[str, Any] = {key: str(value) for key, value in settings.items()}
    port = texts.pop("port", str(service.port))
    if not (port.isdecimal() and 1024 <= int(port) < 65536):
        raise Problem(f"The port of `{name}` in {label} must be a number from 1024 to 65535.")
    if not versions.is_valid(texts.get("version", "")):
        raise Problem(f"The version of `{name}` in {label} must be a number, such as 16.")
    return replace(service, port=int(port), **texts)


def _assignment(line: str, label: str) -> tuple[str, str]:
    name, equals, value = line.removeprefix("export ").partition("=")
    if not equals:
        raise Problem(f"`{line}` in {label} sets no variable. Write NAME=value.")
    return name.strip(), re.sub(r"""^(["'])(.*)\1$""", r"\2", value.strip())
