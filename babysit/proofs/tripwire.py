"""A tripwire: a statement at a function's start that tells the engine that the function ran.

It appends its number to a file with a random name, which no test runner captures and no handler takes back. The file
exists only while the proof's command runs, so in a build the statement does nothing. Nor does it during an import.
"""

import re
import secrets
import shlex
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from babysit.proofs import planting
from babysit.proofs.functions import Function, SourceFile
from babysit.proofs.observing import Damage

# The command is in a variable, or the shell would quote it, markers and all, when it reports a killed process.
ARMED = """\
command={command}
touch {files}
"$(command -v bash || echo sh)" -c "$command"
code=$?
read -r number <{signal} && printf '\\n[babysit: tripwire %s of %s was tripped]\\n' "$number" {key}
rm -f {files}
exit $code
"""


@dataclass(frozen=True)
class Tripwire:
    functions: Sequence[Function]
    own_files: Sequence[str] = ()  # the proof's: a call that one of them makes as it is loaded counts
    key: str = field(default_factory=lambda: secrets.token_hex(8))

    def files(self) -> dict[str, bytes]:
        """Those that hold its functions, with the statements planted."""
        numbered: dict[SourceFile, dict[int, Function]] = defaultdict(dict)
        for number, function in enumerate(self.functions, 1):
            numbered[function.source][number] = function
        return {source.path: planting.planted(source, each, self._wire) for source, each in numbered.items()}

    def armed(self, damage: Damage, command: str) -> str:
        wire = self._wire
        files = [wire.signal, wire.raises] if damage is Damage.ERROR else [wire.signal]
        return ARMED.format(command=shlex.quote(command), files=shlex.join(files), signal=wire.signal, key=self.key)

    def tripped(self, output: str) -> str:
        """The first function that signalled, if any."""
        numbers = re.findall(rf"\[babysit: tripwire (\d+) of {self.key} was tripped\]", output)
        labels = {str(number): function.label for number, function in enumerate(self.functions, 1)}
        return labels.get(numbers[-1], "") if numbers else ""

    @property
    def _wire(self) -> planting.Wire:
        return planting.Wire(name=f"tripwire{self.key}", own_files=self.own_files)
