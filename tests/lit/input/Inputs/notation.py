"""notation.py FOLDER: each way to write a number gives its value, or a message with the cause."""

import pathlib
import subprocess
import sys
import textwrap

N = 0xC0FFEE << 296 | 3**180
HEX = f"{N:x}"
BYTES = ":".join(textwrap.wrap("00" + HEX, 2))
WRAPPED = "\n    ".join(textwrap.wrap(BYTES, 45))

FORMS: list[tuple[str, int | str]] = [
    (BYTES, N),
    (f"modulus:\n    {WRAPPED}\n", N),
    (f"\ufeffP:   \r\n    {WRAPPED}\n".replace(":\n", ":\r\n"), N),
    (f"Modulus={HEX.upper()}\n", N),
    (HEX, N),
    ("\n".join(textwrap.wrap(HEX, 60)), N),
    ("0x" + "\n".join(textwrap.wrap(HEX, 40)), N),
    (" ".join(textwrap.wrap(HEX.upper(), 8)), N),
    ("\\\n".join(textwrap.wrap(str(N), 68)), N),
    (f'# A comment.\nn = "{N}"\n', N),
    ("ab:cd", 0xABCD),
    ("01:00:01", 65537),
    ("publicExponent: 65537 (0x10001)", 65537),
    ("10001", 10001),
    ("007", 7),
    ("1,000,003", 1000003),
    ("125.0", 125),
    ("1.2345E+04", 12345),
    ("010001", "ambiguous"),
    ("Modulus=3233", "ambiguous"),
    ("65537 (0x10003)", "two different numbers"),
    ("modulus:\n    00:c0:ff:\n", "cut short"),
    ("c:53:3b", "not a number"),
    ("1.23E+45", "scientific notation"),
    ("1,23457E+11", "scientific notation"),
    ("1e5", "scientific notation"),
    ("1.000", "thousands separators"),
    ("c53b", "starts with 0x"),
    ("0b10101010", "not a number"),
    ("12\n34\n", "give one number"),
    (f"{HEX}\n{HEX}\n", "not a number"),
    (f"0x{HEX}\n0x{HEX}\n", "give one number"),
]

folder = pathlib.Path(sys.argv[1])
folder.mkdir(exist_ok=True)
rows = ""
for index, (text, _) in enumerate(FORMS):
    (folder / str(index)).write_bytes(text.encode())
    rows += f"@{index} 1 {2**384 - 1}\n"
command = ["atomc", "run", "montgomery_ladder", "--batch", "/dev/stdin"]
done = subprocess.run(command, input=rows, cwd=folder, capture_output=True, text=True, check=False)
for (text, expected), line in zip(FORMS, done.stdout.splitlines(), strict=True):
    right = line == hex(expected) if isinstance(expected, int) else expected in line
    assert right, f"{text!r} gives {line}"
