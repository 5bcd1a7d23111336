import graphql
import pytest

from babysit.demo.github.graphql_api import SDL
from babysit.github import queries
from tests.support.schema import official_schema

DOCUMENTS = {name: text for name, text in vars(queries).items() if name.isupper() and name[0] != "_"}
LOCAL = graphql.build_schema(SDL)


@pytest.mark.parametrize("name", DOCUMENTS)
@pytest.mark.slow
def test_every_document_is_valid_on_github_and_locally(name):
    document = graphql.parse(DOCUMENTS[name])
    assert graphql.validate(official_schema(), document) == []
    assert graphql.validate(LOCAL, document) == []


@pytest.mark.slow
def test_the_official_schema_does_catch_a_bad_query():
    assert graphql.validate(official_schema(), graphql.parse("{ viewer { shoeSize } }"))


def test_the_only_mutations_resolve_a_thread_and_add_a_commit():
    assert [text for text in DOCUMENTS.values() if "mutation" in text] == [queries.RESOLVE, queries.COMMIT]


@pytest.mark.slow
def test_the_local_schema_says_nothing_that_the_official_one_does_not():
    official = official_schema().type_map
    for name, kind in LOCAL.type_map.items():
        if not name.startswith("__"):
            assert facts(kind) - facts(official[name]) == set(), name


def facts(kind):
    found = {type(kind).__name__, *getattr(kind, "values", ())}
    found |= {f"is {other}" for other in (*getattr(kind, "types", ()), *getattr(kind, "interfaces", ()))}
    for name, field in getattr(kind, "fields", {}).items():
        found.add(f"{name}: {field.type}")
        found |= {f"{name}({key}: {argument.type})" for key, argument in getattr(field, "args", {}).items()}
    return found
