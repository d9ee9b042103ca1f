"""public_vectors.py FOLDER BATCH ARGUMENTS...: checks 'atomc run ARGUMENTS' on the public vectors.

With --inverse first among the arguments, a base that is no unit must give an error.
"""

import math
import re
import subprocess
import sys
from pathlib import Path


def records(path, first):
    """The groups of `name = hexadecimal` lines that each start with the name `first`."""
    found = []
    for name, value in re.findall(r"^(\w+) = +(-?[0-9a-fA-F]+)\s*$", path.read_text(), re.MULTILINE):
        if name == first:
            found.append({})
        found[-1][name] = int(value, 16)
    return found


folder, batch = map(Path, sys.argv[1:3])
inverse = sys.argv[3] == "--inverse"
cases = [
    (r["A"] % r["M"] if r["A"] < 0 else r["A"], r["E"], r["M"], r["ModExp"])
    for r in records(folder / "mod_exp_tests.txt", "ModExp")
]
cases += [
    (r["c"], r["d"], r["n"], r["k"])
    for r in records(folder / "RSADPComponent800_56B.txt", "COUNT")
    if "k" in r
]
assert len(cases) > 100

batch.write_text("".join(f"{base:#x} {d:#x} {n:#x}\n" for base, d, n, _ in cases))
command = ["atomc", "run", *sys.argv[3 + inverse :], "--batch", batch]
lines = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout.splitlines()
for (base, d, n, result), line in zip(cases, lines, strict=True):
    expected = hex(result)
    if n % 2 == 0:
        expected = "error: the modulus is even"
    elif inverse and math.gcd(base, n) != 1:
        expected = "error: the base has no inverse, and the schedule uses 'inv'"
    assert line == expected, f"{base:#x} {d:#x} {n:#x} gives {line}"
print(len(cases), "vectors")
