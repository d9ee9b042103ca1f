"""Follows a page of the manual: saves its files, runs its commands, compares their output."""

import re
import subprocess
import sys
from pathlib import Path

page = Path(sys.argv[1]).read_text()
commands = 0
for prose, language, block in re.findall(r"(.*?)```(\w*)\n(.*?)```", page, re.DOTALL):
    if saved := re.search(r"Save this as\s+`(.+?)`", prose):
        Path(saved[1]).write_text(block)
    if language != "console":
        continue
    for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, expected = step.replace("\n> ", " ").split("\n", 1)
        printed = subprocess.run(
            command,
            shell=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        ).stdout
        # An ellipsis stands for part of a line.
        pattern = ".*".join(map(re.escape, expected.split("…")))
        assert re.fullmatch(pattern, printed), f"$ {command}\n{printed}\nThe page has:\n{expected}"
        commands += 1
assert commands > 0
