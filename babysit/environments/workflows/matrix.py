"""The combinations of a job's matrix."""

import contextlib
import itertools
from typing import Any

from babysit.environments.folder import table
from babysit.environments.workflows import documents, expressions
from babysit.environments.workflows.expressions import Context, Unknown

MOST = 256  # GitHub's own limit


def combinations(strategy: object, context: Context) -> list[dict[str, Any]]:
    """At least one. A list that an earlier job computes is left out."""
    matrix = {}
    with contextlib.suppress(Unknown):
        for key, given in table(expressions.value_of(table(strategy).get("matrix"), context)).items():
            with contextlib.suppress(Unknown):
                matrix[key] = expressions.value_of(given, context)
    included = documents.tables(matrix.pop("include", None))
    excluded = documents.tables(matrix.pop("exclude", None))
    axes = {key: values for key, values in matrix.items() if isinstance(values, list) and values}
    product = itertools.islice(itertools.product(*axes.values()), MOST) if axes else iter(())
    every = (dict(zip(axes, values, strict=True)) for values in product)
    original = [each for each in every if not any(_agrees(each, exclusion) for exclusion in excluded)]
    added = []
    for addition in included[:MOST]:
        on_axes = {key: value for key, value in addition.items() if key in axes}
        extended = [each for each in original if _agrees(each, on_axes)]
        for each in extended:
            each.update(addition)
        if not extended:
            added.append(addition)
    return [*original, *added] or [{}]


def _agrees(combination: dict[str, Any], part: dict[str, Any]) -> bool:
    return all(combination.get(key) == value for key, value in part.items())
