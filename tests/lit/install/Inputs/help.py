"""help.py FOLDER PAGE: each command's examples run, and the man page has all that its help has."""

import re
import subprocess
import sys
from pathlib import Path


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def squeeze(text):
    return " ".join(text.split())


rendered = subprocess.run(
    ["groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=400n", sys.argv[2]],
    check=True,
    capture_output=True,
    text=True,
)
assert not rendered.stderr, rendered.stderr
sections = {
    text.split()[0]: squeeze(text) for text in re.split(r"\n   atomc ", rendered.stdout)[1:]
}
commands = re.findall(r"^  ([a-z]+) +- ", output("atomc", "--help"), re.MULTILINE)
assert set(commands) == set(sections) and "verify" in commands, (commands, list(sections))

for command in ["", *commands]:
    text = output("atomc", *command.split(), "--help")
    examples = re.findall(r"^  (atomc .*)", text.split("EXAMPLES:")[1], re.MULTILINE)
    assert any(line.startswith(f"atomc {command}") for line in examples), f"no example: {command}"
    folder = Path(sys.argv[1], f"atomc-{command}")
    folder.mkdir()
    for line in examples:
        subprocess.run(line, shell=True, check=True, cwd=folder, stdout=subprocess.DEVNULL)
    if not command:
        continue
    own = text.split("Generic Options:")[0]
    options = re.findall(r"^  (--?[\w-]+)\S*(?: <\S+>)? +- (.*)", own, re.MULTILINE)
    assert options, command
    for piece in [*examples, *(part for option in options for part in option)]:
        assert squeeze(piece) in sections[command], (command, piece)
