"""GitHub's official GraphQL schema, fetched from npm on first use and kept out of the repository."""

import json
import subprocess
import tarfile
import tempfile
from functools import cache
from pathlib import Path

import graphql

VERSION = "16.0.0"
CACHED = Path(__file__).parents[2] / ".cache" / f"github-schema-{VERSION}.json"


@cache
def official_schema() -> graphql.GraphQLSchema:
    if not CACHED.exists():
        _fetch()
    # Some of its deprecations break graphql-core's rules for a schema. Queries are still checked in full.
    return graphql.build_client_schema(json.loads(CACHED.read_bytes()), assume_valid=True)


def _fetch() -> None:
    CACHED.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHED.parent) as folder:
        command = ["npm", "pack", "--silent", "--ignore-scripts", f"@octokit/graphql-schema@{VERSION}"]
        subprocess.run(command, cwd=folder, check=True, timeout=300)
        fetched = Path(folder, "schema.json")
        with tarfile.open(next(Path(folder).glob("*.tgz"))) as package:
            fetched.write_bytes(package.extractfile("package/schema.json").read())
        fetched.replace(CACHED)  # in one step, since tests run in parallel
