"""The demo of a busy team: many sample pull requests, one of them with a long review."""
