"""A brief for an agent that Babysit starts. What more jobs share comes first, since a provider caches by prefix."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Prompt:
    role: str  # Babysit's own words, and so the only part that may be a system prompt
    repository: str
    pull: str
    job: str

    @property
    def below_the_role(self) -> str:
        return joined(self.repository, self.pull, self.job)

    @property
    def text(self) -> str:
        return joined(self.role, self.below_the_role)


def joined(*sections: str) -> str:
    return "\n\n".join(filter(None, sections))
