"""host_mutants.py FOLDER FUNCTION COUNT [PATTERN]: spoils lines of one function for x86-64.

A mutant whose kernels are proved must give the right results on both CPU paths. With PATTERN, which
narrows the lines, a refuted one is run on random operands too, to count those that such tests miss.
"""

import json
import random
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

from mutants import audit

WITHOUT_CARRY = {"adc": "add", "sbb": "sub", "adcx": "add", "adox": "add"}
REGISTER = re.compile(r"\b(r[abcd]x|r[sd]i|rbp|r\d+|[xy]mm\d+)\b")
MAIN = """#include "f.h"
#include <stdio.h>
int main(void) {
  uint8_t in[3][F_BYTES], out[F_BYTES];
  while (fread(in, sizeof in, 1, stdin) == 1 && f(out, in[0], in[1] MODULUS) == 0)
    fwrite(out, sizeof out, 1, stdout);
}
"""


def spoil(line: str, chance: random.Random) -> str:
    """Drops a carry, moves an address by a limb, or swaps two registers."""
    name, _, operands = line.strip().partition("\t")
    if name.startswith(".") or not operands:
        return line
    if name in WITHOUT_CARRY and chance.random() < 0.8:
        return f"\t{WITHOUT_CARRY[name]}\t{operands}"
    if "]" in operands and chance.random() < 0.6:
        return line.replace("]", chance.choice(["+8]", "-8]"]))
    registers = list(dict.fromkeys(REGISTER.findall(operands)))
    if len(registers) < 2:
        return line
    first, second = chance.sample(registers, 2)
    return REGISTER.sub(lambda found: {first: second, second: first}.get(found[0], found[0]), line)


def is_right(folder: Path, manifest: dict, chance: random.Random, extreme: bool) -> bool:
    size, fixed = manifest["interface"]["bytes"], manifest["options"]["modulus"]

    def draw() -> int:
        limbs = [chance.randbytes(8) for _ in range(size)]
        if extreme:
            limbs = [chance.choice([limb, bytes(8), b"\xff" * 8, b"\xff" * 8]) for limb in limbs]
        return int.from_bytes(b"".join(limbs)[:size])

    cases = [(draw(), draw(), int(fixed, 0) if fixed else draw() | 1) for _ in range(200)]
    operands = b"".join(number.to_bytes(size) for case in cases for number in case)
    expected = b"".join(pow(*case).to_bytes(size) for case in cases)
    (folder / "main.c").write_text(MAIN.replace("MODULUS", "" if fixed else ", in[2]"))
    program = folder / "program"
    for flags in ([], ["-DATOMC_FEATURES=0"]):
        subprocess.run(["cc", *flags, "-o", program, *folder.glob("*.[cS]")], check=True)
        done = subprocess.run([program], input=operands, capture_output=True, check=False)
        if done.stdout != expected:
            return False
    return True


def main() -> None:
    original, function, count = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
    pattern = sys.argv[4] if len(sys.argv) > 4 else ""
    manifest = json.loads((original / "f.json").read_text())
    lines = (original / "f_kernels.S").read_text().splitlines()
    body = range(lines.index(f"{function}:"), lines.index(f"\t.size\t{function}, .-{function}"))
    places = [index for index in body if re.search(pattern, lines[index])]
    chance = random.Random(1)
    chance.shuffle(places)
    folder = Path(f"{original}.mutant")
    tally: Counter[str] = Counter()
    for place in places:
        spoilt = spoil(lines[place], chance)
        if tally["mutants"] == count or spoilt == lines[place]:
            continue
        shutil.copytree(original, folder, dirs_exist_ok=True)
        mutant = [*lines[:place], spoilt, *lines[place + 1 :], ""]
        (folder / "f_kernels.S").write_text("\n".join(mutant))
        report = audit(folder)
        if report is None:
            continue
        tally.update(["mutants", report["kernels"]])
        if report["kernels"] == "proved" and not is_right(folder, manifest, chance, extreme=True):
            sys.exit(f"proved, but wrong: line {place + 1} as '{spoilt}'")
        if report["kernels"] == "refuted":
            assert report["status"] == 1 and report["counterexample"]["inputs"]
            if pattern and is_right(folder, manifest, chance, extreme=False):
                tally["missed by random tests"] += 1
    print(", ".join(f"{number} {what}" for what, number in sorted(tally.items())))


main()
