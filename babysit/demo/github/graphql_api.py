"""POST /api/graphql."""

from contextlib import nullcontext
from functools import cache, lru_cache
from importlib.resources import files

import graphql
from graphql import GraphQLError

from babysit.demo.github import commit_api, limits, nodes
from babysit.demo.github.feedback import Thread
from babysit.demo.github.pull import Pull
from babysit.demo.github.state import State, Write
from babysit.demo.github.wire import Json, Request, Response, respond

SDL = files("babysit.demo.github").joinpath("schema.graphql").read_text()


def answer(hub: State, request: Request) -> Response:
    variables = request.json.get("variables") or {}
    try:
        document = _validated(str(request.json.get("query")))
        points = limits.cost(document, variables)
    except (GraphQLError, limits.OverLimit) as error:
        if request.is_write:  # the schema holds only the mutations that are allowed
            hub.violations.append(f"{request}: {request.json['query']}")
        return respond({"errors": [{"message": str(error)}]})
    with hub.lock:
        if not hub.caller.quotas["graphql"].spend(points):
            return respond({"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded."}]})
        hub.points += points
        hub.charged.append(str(request))
    # A write runs callbacks, which must be free to make requests of their own.
    with nullcontext() if request.is_write else hub.lock:
        result = graphql.execute_sync(_schema(), document, _root(hub), variable_values=variables)
    errors = {"errors": [_error(each) for each in result.errors]} if result.errors else {}
    return respond({"data": result.data, **errors})


@cache
def _schema() -> graphql.GraphQLSchema:
    schema = graphql.build_schema(SDL)
    # GitHub declares these ids as Int and then sends more than 32 bits.
    for kind in schema.type_map.values():
        if isinstance(kind, graphql.GraphQLObjectType) and "databaseId" in kind.fields:
            kind.fields["databaseId"].type = schema.type_map["BigInt"]
    return schema


@lru_cache(maxsize=64)
def _validated(query: str) -> graphql.DocumentNode:
    document = graphql.parse(query)
    if errors := graphql.validate(_schema(), document):
        raise errors[0]
    return document


def _error(error: GraphQLError) -> Json:
    if error.original_error and not isinstance(error.original_error, GraphQLError):
        raise error.original_error  # a callback's, or a bug: neither is GitHub's answer
    return {"message": error.message, "path": error.path, **(error.extensions or {})}


def _root(hub: State) -> Json:
    def node(node_id: str) -> Json | GraphQLError:
        for pull in hub.pulls:
            if pull.id == node_id and not pull.unreadable:
                return nodes.pull(pull)
        found = _thread(hub, node_id)
        return nodes.thread(found[1]) if found else _no_node(node_id)

    def repository(_: object, owner: str, name: str) -> Json | GraphQLError:
        found = hub.find(f"{owner}/{name}")
        return nodes.repository(found) if found else nodes.not_found(f"a Repository named {owner}/{name}")

    return {
        "viewer": {"login": hub.caller.login},
        "node": lambda _, id: node(id),
        "nodes": lambda _, ids: [node(each) for each in ids],
        "repository": repository,
        "resolveReviewThread": lambda _, input: _resolve(hub, input["threadId"]),
        "createCommitOnBranch": lambda _, input: commit_api.create(hub, input),
    }


def _resolve(hub: State, thread_id: str) -> Json:
    if not (found := _thread(hub, thread_id)):
        raise _no_node(thread_id)
    pull, thread = found
    with hub.writing(Write("resolve", pull, thread.id)):
        if not pull.viewer_can_resolve:
            raise nodes.forbidden(f"{hub.caller.login} does not have permission to resolve this thread.")
        thread.resolved = True
    return {"thread": nodes.thread(thread)}


def _thread(hub: State, node_id: str) -> tuple[Pull, Thread] | None:
    threads = ((pull, thread) for pull in hub.pulls if not pull.unreadable for thread in pull.threads)
    return next(((pull, thread) for pull, thread in threads if thread.id == node_id and thread.comments), None)


def _no_node(node_id: str) -> GraphQLError:
    return nodes.not_found(f"a node with the global id of '{node_id}'")
