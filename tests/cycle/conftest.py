import pytest

from tests.support.team import Team


@pytest.fixture
def team(db):
    team = Team()
    yield team
    team.teardown()
