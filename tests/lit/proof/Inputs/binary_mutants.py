"""binary_mutants.py FOLDER POLYNOMIAL COUNT: spoils one line of a binary field's kernels at a time.

A kernel that the audit still proves must give the right results, and no other may be refuted.
"""

import json
import random
import shutil
import sys
from collections import Counter
from pathlib import Path

from mutants import audit, simulate, spoil


def product(a: int, b: int, polynomial: int) -> int:
    total = 0
    for bit in f"{b:b}":
        total = total << 1 ^ a * int(bit)
        total = min(total, total ^ polynomial)
    return total


def expected(kernel: str, a: int, b: int, polynomial: int) -> int:
    if kernel.endswith("add"):
        return a ^ b
    return product(a, a if kernel.endswith("sqr") else b, polynomial)


def is_right(folder: Path, kernel: str, polynomial: int, chance: random.Random) -> bool:
    target = json.loads((folder / "f.json").read_text())["target"]
    degree = polynomial.bit_length() - 1
    size = degree // 8 + 8

    def draw() -> int:
        """Dense operands fill the columns of an integer product."""
        holes = chance.getrandbits(degree) & chance.choice([0, -1, chance.getrandbits(degree)])
        return (1 << degree) - 1 ^ holes

    cases = [(draw(), draw()) for _ in range(40)]
    calls = [
        {
            "function": kernel,
            "buffers": [n.to_bytes(size, "little").hex() for n in (0, *case, 0)],
            "arguments": [{"buffer": index} for index in range(4)],
            "step_limit": 2_000_000,
        }
        for case in cases
    ]
    replies = simulate(folder, target, calls)
    return all(
        "buffers" in reply
        and int.from_bytes(bytes.fromhex(reply["buffers"][0]), "little")
        == expected(kernel, *case, polynomial)
        for case, reply in zip(cases, replies, strict=True)
    )


def main() -> None:
    original, polynomial, count = Path(sys.argv[1]), int(sys.argv[2], 0), int(sys.argv[3])
    kernels = [f"f_rt_gf2m_{name}" for name in ("add", "mul", "sqr")]
    chance = random.Random(1)
    folder = Path(f"{original}.mutant")
    shutil.copytree(original, folder, dirs_exist_ok=True)
    assert all(is_right(folder, kernel, polynomial, chance) for kernel in kernels)

    # Each routine is as likely as another, so that the short leaf gets its share.
    lines = (original / "f_kernels.S").read_text().splitlines()
    routines: dict[str, list[int]] = {}
    label = ""
    for index, line in enumerate(lines):
        label = line[:-1] if line.startswith("f_") and line.endswith(":") else label
        if label.startswith("f_rt_gf2m_"):
            routines.setdefault(label, []).append(index)
    tally: Counter[str] = Counter()
    while tally["mutants"] < count:
        label = chance.choice(list(routines))
        place = chance.choice(routines[label])
        spoilt = spoil(lines[place], chance)
        if spoilt.split() == lines[place].split():
            continue
        text = "\n".join([*lines[:place], spoilt, *lines[place + 1 :], ""])
        (folder / "f_kernels.S").write_text(text)
        report = audit(folder, "--max-steps", "3000000")
        if report is None:
            continue
        kernel = label if label in kernels else "f_rt_gf2m_mul"
        proved = kernel in report["proved"]
        tally.update(["mutants", "proved" if proved else report["correct"]])
        if proved and not is_right(folder, kernel, polynomial, chance):
            sys.exit(f"proved, but wrong: line {place + 1} as '{spoilt}'")
        if report["correct"] == "refuted" and report["counterexample"]["function"] != kernel:
            sys.exit(f"another function is refuted: line {place + 1} as '{spoilt}'")
    print(", ".join(f"{number} {what}" for what, number in sorted(tally.items())))


main()
