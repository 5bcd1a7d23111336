"""Working a job with a coding agent that the user already has."""
