"""GitHub's official GraphQL schema."""

import json
from functools import cache

import graphql

from tests.support import npm


@cache
def official_schema() -> graphql.GraphQLSchema:
    schema = npm.file("@octokit/graphql-schema", "16.0.0", "schema.json")
    # Some of its deprecations break graphql-core's rules for a schema. Queries are still checked in full.
    return graphql.build_client_schema(json.loads(schema), assume_valid=True)
