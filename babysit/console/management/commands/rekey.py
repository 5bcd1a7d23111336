from typing import Any

from babysit.console.management import base
from babysit.errors import Problem
from babysit.ops import rekeying, serving
from babysit.pulls import vault
from babysit.text import count


class Command(base.Command):
    help = "Encrypt the saved secrets with the present key. Give the old one in BABYSIT_OLD_SECRET_KEY."

    def handle(self, **_: Any) -> None:
        try:
            with serving.alone():
                number = rekeying.rekey()
        except vault.OtherKey as other_key:
            raise Problem(
                f"Nothing was changed. {other_key.what} was encrypted with another key. "
                "Give that in BABYSIT_OLD_SECRET_KEY, or forget the secret on the Set-up page."
            ) from None
        self.stdout.write(f"Encrypted {count(number, 'saved secret')} with the present key.")
