"""Sizes past which Babysit refuses or truncates. docs/operations.md lists them for users."""

MB = 2**20

FILE = 2 * MB  # a repository file that an agent reads or edits
PATCH = 1 * MB
PROOF = 1 * MB  # a proof's files together
SCREENSHOT = 2 * MB
UPLOAD = 10 * MB  # a form, a job's result or a feedback log
TREE = 2048 * MB  # a working copy
TOOL_OUTPUT = 30_000  # characters of one tool's answer
JOB = 30_000  # characters of a job's brief, tools and schema, as JSON
REPLY = 60_000  # characters; GitHub takes 65,536
