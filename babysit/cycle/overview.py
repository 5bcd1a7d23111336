"""The name under which release 0.1 offered this."""

from babysit.state.overview import Overview as Overview
