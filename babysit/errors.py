class Problem(Exception):
    """Something a person can put right. The message names the cause and the remedy."""
