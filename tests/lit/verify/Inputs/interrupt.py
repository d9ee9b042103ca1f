"""Interrupts atomc while Z3 works on a problem that it cannot solve."""

import os
import signal
import subprocess
import sys
import time


def processor_seconds(pid: int) -> float:
    with open(f"/proc/{pid}/stat") as stat:
        return int(stat.read().split()[13]) / os.sysconf("SC_CLK_TCK")


signal.signal(signal.SIGINT, signal.default_int_handler)
with subprocess.Popen(["atomc", *sys.argv[1:]]) as atomc:
    while atomc.poll() is None and processor_seconds(atomc.pid) < 0.5:
        time.sleep(0.01)
    atomc.send_signal(signal.SIGINT)
    assert atomc.wait() == -signal.SIGINT
