"""Runs one of an outside model's commands, and notes what it was told. It imports no Django, to start at once."""

import json
import subprocess
import sys
import time
from pathlib import Path

ALLOWED = ("agent", "status")
MANAGE = Path(__file__).parents[2] / "manage.py"


def relay(log: Path, arguments: list[str]) -> int:
    if not arguments or arguments[0] not in ALLOWED:
        sys.exit(f"Give one of these commands: {', '.join(ALLOWED)}.")
    began = time.time()
    done = subprocess.run([sys.executable, MANAGE, *arguments], capture_output=True, encoding="utf-8")
    line = {
        "arguments": arguments,
        "began": began,
        "seconds": time.time() - began,
        "exit": done.returncode,
        "characters": len(done.stdout),
        "error": done.stderr,
    }
    with log.open("ab", buffering=0) as file:  # one write, since commands run side by side
        file.write(f"{json.dumps(line)}\n".encode())
    sys.stdout.write(done.stdout)
    sys.stderr.write(done.stderr)
    return done.returncode


if __name__ == "__main__":
    sys.exit(relay(Path(sys.argv[1]), sys.argv[2:]))
