"""What a repository's GitHub Actions workflows say about running it. `recipe.py` is the way in."""
