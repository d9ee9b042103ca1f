"""Holds a folder's lock as another atomc would, and changes the folder while a command waits."""

import fcntl
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

COMPILE = ["atomc", "compile", "montgomery_ladder", "--name", "f", "--bits", "64"]


def start_behind_lock(folder, command):
    os.mkdir(folder)
    lock = os.open(folder, os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    process = subprocess.Popen([*command, folder], stdout=subprocess.DEVNULL)
    while not any(
        "->" in line and str(process.pid) in line.split()
        for line in Path("/proc/locks").read_text().splitlines()
    ):
        assert process.poll() is None, "it did not wait"
        time.sleep(0.01)
    assert not os.listdir(folder)
    return lock, process


subprocess.run([*COMPILE, "--emit", "asm", "-o", "first"], check=True)
subprocess.run([*COMPILE, "-o", "second"], check=True)
lock, process = start_behind_lock("both", [*COMPILE, "-o"])
shutil.copytree("first", "both", dirs_exist_ok=True)
os.close(lock)
assert process.wait() == 0
subprocess.run(["diff", "-r", "second", "both"], check=True)

lock, process = start_behind_lock("proofs", ["atomc", "verify", "montgomery_ladder", "--proof"])
process.terminate()
assert process.wait() == -signal.SIGTERM
assert not os.listdir("proofs")
