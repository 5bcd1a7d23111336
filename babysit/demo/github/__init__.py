"""A small, stateful GitHub on loopback, with real git repositories behind it, for the demo and the tests."""

from babysit.demo.github.feedback import Comment
from babysit.demo.github.hub import LocalGitHub
from babysit.demo.github.pull import Pull
from babysit.demo.github.repository import Repository
from babysit.demo.github.state import Write

__all__ = ["Comment", "LocalGitHub", "Pull", "Repository", "Write"]
