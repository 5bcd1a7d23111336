"""What the commands share."""

import os
import subprocess


def test_a_reader_that_leaves_early_causes_no_traceback(installation):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as unread:
        argv = [*installation.program, "agent", "next"]
        done = subprocess.run(argv, env=installation.env, stdout=unread, stderr=subprocess.PIPE, timeout=180)
    assert (done.returncode, done.stderr) == (0, b"")
