"""Tools that give what a brief has no room for."""

from typing import Any

from pydantic import Field

from babysit.agents.models import Job
from babysit.agents.roles import Tool, page
from babysit.errors import Problem
from babysit.findings import paragraphs, quoting
from babysit.findings.models import Claim


class ReadClaim(Tool):
    """Read all of a claim, with its suggested change, its diff and the thread that it answers."""

    name = "read_claim"
    claim: int = Field(ge=1, lt=2**63)
    offset: int = Field(0, ge=0)

    def use(self, job: Job) -> dict[str, Any]:
        claim = Claim.objects.filter(finding__pull=job.pull, pk=self.claim).select_related("comment").first()
        if not claim or (claim.comment and claim.comment.held):
            raise Problem(f"This pull request has no claim {self.claim}. Use the ids in the brief.")
        sections = {
            quoting.heading(claim): quoting.with_numbers(claim, paragraphs.numbered(claim.text)),
            "Suggested change": claim.suggestion,
            "The diff that it was made on": claim.hunk,
            "Its thread before it": "\n\n".join(quoting.thread_before(claim)),
        }
        return page("\n\n".join(f"{title}:\n{text}" for title, text in sections.items() if text), self.offset)


class ListFindings(Tool):
    """List the pull request's findings, each with its id, its claims' ids, its place and its title."""

    name = "list_findings"
    offset: int = Field(0, ge=0)

    def use(self, job: Job) -> dict[str, Any]:
        return page("\n".join(map(quoting.in_a_line, quoting.by_finding(job.pull))), self.offset)
