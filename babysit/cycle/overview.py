"""The name under which release 0.1 offered this."""

from babysit.state.loading import overview_of as Overview  # noqa: F401
