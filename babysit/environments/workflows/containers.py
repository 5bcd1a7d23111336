"""The services that a workflow starts: under `services`, with Docker or Compose, or through an action."""

import contextlib
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from dotenv import dotenv_values

from babysit.environments import services, versions
from babysit.environments.folder import Folder, table
from babysit.environments.values import Omission, Server, Service
from babysit.environments.workflows import documents
from babysit.environments.workflows.shell import Words, option_values
from babysit.errors import Problem

COMPOSE_FILES = ("compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml")
VARIABLE = re.compile(r"\$\{(\w+)(?::?(?:-([^}]*)|\?[^}]*))?\}|\$(\w+)")
HOST = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,62}")
# How the images' variables and the actions' inputs end.
SETTINGS = {
    "user": re.compile(r"(?i)user(name)?$"),
    "password": re.compile(r"(?i)password$"),
    "database": re.compile(r"(?i)(db|database)$"),
}
SWITCH = re.compile(r"(?i)allow|random")  # such as MYSQL_ALLOW_EMPTY_PASSWORD


def of_job(described: Mapping[str, Mapping[str, Any]], where: str) -> tuple[list[Service], list[Omission]]:
    found, left_out = [], []
    for host, each in described.items():
        if service := _container(each["image"], each["env"], each["ports"], host):
            found.append(service)
        elif each["image"]:
            why = "Babysit provides only PostgreSQL, Redis, MySQL and MongoDB."
            left_out.append(Omission(where, f"The service {each['image']}", why))
    return found, left_out


def ports(service: Service) -> dict[str, str]:
    """As `job.services.NAME.ports` gives them."""
    return {str(services.KINDS[service.server].defaults.port): str(service.port)}


def of_action(uses: str, inputs: Mapping[str, str]) -> list[Service]:
    if not (service := services.named(uses)):
        return []
    version = _setting(inputs, re.compile(r"version$")) if "mariadb" not in uses else ""
    port = _setting(inputs, re.compile(r"port$"))
    return [_configured(replace(service, version=versions.series(version, 1)), inputs, port)]


def of_command(words: Words, folder: Folder, env: Mapping[str, str]) -> list[Service]:
    if words[0] == "sudo" and words[1:]:
        return of_command(words[1:], folder, env)
    if words[0] in ("systemctl", "service") and "start" in words:
        return [service for word in words[1:] if (service := services.named(word))]
    if words[:2] == ("docker", "run"):
        variables = dict(each.partition("=")[::2] for each in option_values(words, "-e", "--env"))
        published = option_values(words, "-p", "--publish")
        values = option_values(words, "--name", "-v", "--network", "--health-cmd")
        images = (word for word in words[2:] if "=" not in word and word not in values)
        return [service for image in images if (service := _container(image, variables, published, ""))][:1]
    is_compose = words[0] == "docker-compose" or words[:2] == ("docker", "compose")
    return _composed(words, folder, env) if is_compose and "up" in words else []


def _composed(words: Words, folder: Folder, env: Mapping[str, str]) -> list[Service]:
    usual = next(([name] for name in COMPOSE_FILES if folder.has(name)), [])
    files = option_values(words, "-f", "--file") or [*usual, *(name.replace(".", ".override.") for name in usual)]
    dotenv = dotenv_values(stream=io.StringIO(folder.text(".env") or folder.text(".env.example")), interpolate=False)
    variables = {**{name: value or "" for name, value in dotenv.items()}, **env}
    described: dict[str, dict[str, Any]] = {}
    for file in files:
        with contextlib.suppress(Problem):
            for host, each in table(documents.load(folder, file), "services").items():
                described[host] = described.get(host, {}) | table(each)

    def expanded(text: str) -> str:
        return VARIABLE.sub(lambda found: variables.get(found[1] or found[3]) or found[2] or "", text)

    found = []
    for host in [word for word in words if word in described] or described:
        each, given = described[host], described[host].get("environment")
        pairs = given.items() if isinstance(given, dict) else (n.partition("=")[::2] for n in documents.names(given))
        own = {name: expanded(documents.text(value)) for name, value in pairs}
        published = [expanded(port) for port in documents.names(each.get("ports"))]
        image = expanded(documents.text(each.get("image")))
        found.append(_container(image, variables | own if each.get("env_file") else own, published, host))
    return [service for service in found if service]


def _container(image: str, env: Mapping[str, str], published: Sequence[str], host: str) -> Service | None:
    if not (service := services.named(image)):
        return None
    own = {name: value for name, value in env.items() if services.SERVERS[service.server].search(name.lower())}
    outside = published[0].partition("/")[0].split(":")[-2:][0] if published else ""
    return _configured(replace(service, host=host if HOST.fullmatch(host) else ""), own, outside)


def _configured(service: Service, settings: Mapping[str, str], port: str) -> Service:
    settings = {name: value for name, value in settings.items() if not SWITCH.search(name)}
    if service.server is Server.MYSQL:
        root = {name: settings.pop(name) for name in list(settings) if "root" in name.lower()}
        root_password = _setting(root, SETTINGS["password"])
        service = replace(service, root_password=root_password, password=root_password)
    given: dict[str, Any] = {name: value for name, ends in SETTINGS.items() if (value := _setting(settings, ends))}
    is_usable = port.isdecimal() and 1024 <= int(port) < 65536
    return replace(service, port=int(port) if is_usable else service.port, **given)


def _setting(settings: Mapping[str, str], pattern: re.Pattern[str]) -> str:
    return next((value for name, value in settings.items() if pattern.search(name)), "")
