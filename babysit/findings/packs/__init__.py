"""Stack packs: severity tables and review rules, chosen from a repository's files."""
