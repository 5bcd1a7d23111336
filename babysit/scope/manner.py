"""How writes go out: under whose name, and what the repository wants of a commit."""

from dataclasses import astuple, dataclass
from enum import StrEnum

from babysit.git import conventions, patches
from babysit.git.mirror import REGULAR
from babysit.text import digest

NEEDS_A_KEY = "Download the patch, or have an admin give a signing key on the Set-up page."


class Signing(StrEnum):
    NONE = ""
    KEY = "key"  # with the SSH key that an admin gave
    GITHUB = "github"  # through its API, which makes one commit at a time


@dataclass(frozen=True, kw_only=True)
class Manner:
    sender: str = ""  # Babysit's own account
    is_app: bool = False
    signing: Signing = Signing.NONE
    signer: str = ""  # the committer, where the key signs
    signing_fault: str = ""
    signs_off: bool = False
    is_conventional: bool = False

    @property
    def digest(self) -> str:
        return digest(astuple(self))

    @property
    def in_one_commit(self) -> bool:
        """Several calls could be cut short, and leave a tree on the branch that was never verified."""
        return self.signing is Signing.GITHUB

    @property
    def subject_of_all(self) -> str:
        return conventions.styled("Apply fixes from review", conventions.Kind.FIX, conventional=self.is_conventional)

    def obstacle(self, patch: str) -> str:
        """Why no commit with this patch can be made as the rules want it."""
        if self.signing and self.signing_fault:
            return f"Commits must be signed here. {self.signing_fault}"
        if self.signing is not Signing.GITHUB:
            return ""
        if self.signs_off:
            return (
                f"Commits must be signed and signed off here. GitHub would sign this with {self.sender} as its author, "
                f"which your sign-off would not match. {NEEDS_A_KEY}"
            )
        for file in patches.parse(patch):
            if not file.is_deleted and file.modes - {REGULAR}:
                return (
                    f"Commits must be signed here. GitHub signs only changes to plain files, and {file.path} "
                    f"is executable, a link or a submodule, or was. {NEEDS_A_KEY}"
                )
        return ""
