"""Signals reach atomc alone, while a compiler with a child and a temporary file is at work."""

import os
import signal
import subprocess
from pathlib import Path

scratch = Path("scratch").absolute()
scratch.mkdir()
os.mkfifo("started")
compiler = Path("slow-cc").absolute()
compiler.write_text(
    '#!/bin/sh\nmkdir "$TMPDIR/sub"; : > "$TMPDIR/sub/part.s"\n'
    "{ echo started; sleep 20; echo survived; } > started &\nwait\n"
)
compiler.chmod(0o755)
RUN = ["atomc", "run", "montgomery_ladder", "--modulus", "7", "--base", "2", "--exponent", "3"]


def check(numbers, ignored=None):
    def set_dispositions():
        for number in numbers:
            signal.signal(number, signal.SIG_IGN if number == ignored else signal.SIG_DFL)

    variables = {**os.environ, "CC": str(compiler), "TMPDIR": str(scratch)}
    # This script has one thread.
    process = subprocess.Popen(RUN, env=variables, preexec_fn=set_dispositions)  # noqa: PLW1509
    with open("started") as grandchild:
        assert grandchild.readline() == "started\n" and os.listdir(scratch)
        for number in numbers:
            process.send_signal(number)
        assert process.wait() == -numbers[-1], numbers
        assert grandchild.read() == "", numbers
    assert not os.listdir(scratch), numbers


for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGPIPE):
    check([stop])
# As under nohup.
check([signal.SIGHUP, signal.SIGTERM], ignored=signal.SIGHUP)
