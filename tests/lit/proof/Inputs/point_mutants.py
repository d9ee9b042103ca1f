"""point_mutants.py FOLDER COUNT: spoils one line of a curve's functions at a time.

The folder is for a tiny Weierstrass curve on a Cortex-M4, with one byte for a coordinate and for the
scalar. A mutant that the audit proves must give what the folder does, for every pair of a point and a
scalar, and for some bytes that are no point.
"""

import json
import random
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

from mutants import simulate

# Slips in a formula, and in the guards that random tests seldom reach.
SLIPS = [
    (r"^  ATOMC_FN\((cmov|copy)\).*", ""),
    (r"\(sub\)", "(add)"),
    (r"= \(atomc_limb\)~mask", "= mask"),
    (r"(mask\d+) & (mask\d+)", r"\1 | \2"),
    (r"(mask\d+) \| mask\d+", r"\1"),
    (r"valid &= ", ""),
]


def results(folder: Path, cases: list[tuple[int, int, int]]) -> list[tuple[int, str]]:
    call = {"function": "f", "arguments": [{"buffer": i} for i in range(3)], "result_bytes": 4}
    calls = [{**call, "buffers": ["0000", f"{x:02x}{y:02x}", f"{d:02x}"]} for x, y, d in cases]
    replies = simulate(folder, "cortex-m4", calls)
    return [(reply["result"], reply["buffers"][0]) for reply in replies]


def main() -> None:
    original, count = Path(sys.argv[1]), int(sys.argv[2])
    manifest = json.loads((original / "f.json").read_text())
    p, a, b = (int(manifest["curve"][name], 0) for name in ("modulus", "a", "b"))
    points = [(x, y) for x in range(p) for y in range(p) if (y * y - x**3 - a * x - b) % p == 0]
    scalars = range(1 << manifest["options"]["exponent_bits"])
    cases = [(x, y, d) for x, y in points for d in scalars]
    cases += [(x + i, y + j, 1) for x, y in points for i, j in ((p, 0), (0, p), (0, 1))]

    lines = (original / "f_rt.c").read_text().splitlines()
    first = next(i for i, line in enumerate(lines) if re.search(r"ATOMC_FN\(curve_.*[{,]$", line))
    slips = [
        (index, re.sub(pattern, replacement, line))
        for index, line in enumerate(lines)
        for pattern, replacement in SLIPS
        if index > first and re.search(pattern, line)
    ]
    folder = Path(f"{original}.mutant")
    right = None
    tally: Counter[str] = Counter()
    for index, spoilt in random.Random(1).sample(slips, count):
        shutil.copytree(original, folder, dirs_exist_ok=True)
        (folder / "f_rt.c").write_text("\n".join([*lines[:index], spoilt, *lines[index + 1 :], ""]))
        done = subprocess.run(["atomc", "audit", folder, "--json"], capture_output=True, check=False)
        verdict = json.loads(done.stdout)["correct"]
        tally[verdict] += 1
        if verdict == "proved":
            right = right or results(original, cases)
            if results(folder, cases) != right:
                sys.exit(f"proved, but wrong: line {index + 1} as '{spoilt}'")
    print(", ".join(f"{number} {what}" for what, number in sorted(tally.items())))


main()
