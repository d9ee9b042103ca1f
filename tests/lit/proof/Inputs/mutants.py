"""mutants.py FOLDER FILE COUNT [PATTERN]: spoils one line of a compiled folder at a time.

A mutant that the audit proves must give the right results. One that it refutes is run on random
operands too, to count those that such tests would miss. PATTERN narrows the lines to spoil.
"""

import json
import random
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

ARM = ["arm-none-eabi-gcc", "-mthumb", "-Wl,--nmagic,-Ttext=0x100,-Tdata=0x20000000,--entry=0x101"]
LINKERS = {
    "avr": ["avr-gcc", "-mmcu=atmega2560"],
    "cortex-m0": [*ARM, "-mcpu=cortex-m0"],
    "cortex-m4": [*ARM, "-mcpu=cortex-m4"],
}
WITHOUT_CARRY = {"adc": "add", "adcs": "adds", "sbc": "sub", "sbcs": "subs", "umaal": "umlal"}
INSTRUCTION = re.compile(r"\t([a-z][a-z.]*)\s+([^@;/]*[^@;/\s])")


def spoil(line: str, chance: random.Random) -> str:
    """Drops a carry, swaps two registers, or changes an offset, a constant or a table's entry."""
    if entry := re.match(r"\t\.(byte|short|long)\s+(\d+)", line):
        return f"\t.{entry[1]} {int(entry[2]) ^ 1}"
    found = INSTRUCTION.match(line)
    if not found:
        return line
    name, operands = found.groups()
    if name in WITHOUT_CARRY and chance.random() < 0.8:
        return f"\t{WITHOUT_CARRY[name]} {operands}"
    number = re.search(r"(?<![\w.])\d+\b", operands)
    if number and chance.random() < 0.6:
        step = 4 if "[" in operands or "sp" in operands else 1
        changed = int(number[0]) ^ step
        return f"\t{name} {operands[: number.start()]}{changed}{operands[number.end() :]}"
    registers = list(dict.fromkeys(re.findall(r"\br\d+\b", operands)))
    if len(registers) < 2:
        return line
    first, second = chance.sample(registers, 2)
    swap = {first: second, second: first}
    return f"\t{name} " + re.sub(r"\br\d+\b", lambda match: swap.get(match[0], match[0]), operands)


def simulate(folder: Path, target: str, calls: list[dict]) -> list[dict]:
    """Links a compiled folder, and gives the simulator's reply to each call."""
    sources = [*folder.glob("*.c"), *folder.glob("*.S")]
    image = folder / "image.elf"
    subprocess.run([*LINKERS[target], "-nostartfiles", "-Os", "-o", image, *sources], check=True)
    text = "".join(json.dumps(call) + "\n" for call in calls)
    done = subprocess.run(
        [f"atomc-sim-{target}", image], input=text, capture_output=True, text=True, check=True
    )
    image.unlink()
    return [json.loads(line) for line in done.stdout.splitlines()[1:]]


def audit(folder: Path, *options: str) -> dict | None:
    """The audit's report with its exit status, or None if the assembler has refused the folder."""
    done = subprocess.run(
        ["atomc", "audit", folder, "--json", *options], capture_output=True, text=True, check=False
    )
    report = json.loads(done.stdout)
    if "failed" in done.stderr and "errors" in report:
        return None
    return {**report, "status": done.returncode}


def is_right(folder: Path, manifest: dict, chance: random.Random, extreme: bool) -> bool:
    target, size = manifest["target"], manifest["interface"]["bytes"]
    exponent_size = manifest["interface"]["exponent_bytes"]
    exponents = 1 << manifest["options"]["exponent_bits"]

    def draw(length: int) -> int:
        words = [chance.randbytes(4) for _ in range(length)]
        if extreme:
            words = [chance.choice([word, bytes(4), b"\xff" * 4, b"\xff" * 4]) for word in words]
        return int.from_bytes(b"".join(words)[:length])

    fixed = manifest["options"]["modulus"]
    cases = [
        (draw(size), draw(exponent_size) % exponents, int(fixed, 0) if fixed else draw(size) | 1)
        for _ in range(60)
    ]
    calls = [
        {
            "function": manifest["name"],
            "buffers": [
                f"{n:0{2 * length}x}"
                for n, length in zip((0, *case), (size, size, exponent_size, size))
            ],
            "arguments": [{"buffer": index} for index in range(4)],
            "result_bytes": 2,
            "step_limit": 2_000_000,
        }
        for case in cases
    ]
    replies = simulate(folder, target, calls)
    return all(
        reply.get("result") == 0 and int(reply["buffers"][0], 16) == pow(*case)
        for case, reply in zip(cases, replies, strict=True)
    )


def main() -> None:
    original, name, count = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
    pattern = sys.argv[4] if len(sys.argv) > 4 else ""
    manifest = json.loads(next(original.glob("*.json")).read_text())
    lines = (original / name).read_text().splitlines()
    chance = random.Random(1)
    places = [index for index, line in enumerate(lines) if re.search(pattern, line)]
    chance.shuffle(places)
    folder = Path(f"{original}.mutant")
    tally: Counter[str] = Counter()
    for place in places:
        spoilt = spoil(lines[place], chance)
        if tally["mutants"] == count or spoilt.split() == lines[place].split():
            continue
        shutil.copytree(original, folder, dirs_exist_ok=True)
        (folder / name).write_text("\n".join([*lines[:place], spoilt, *lines[place + 1 :], ""]))
        report = audit(folder, "--max-steps", "3000000")
        if report is None:
            continue
        tally.update(["mutants", report["correct"]])
        if report["correct"] == "proved" and not is_right(folder, manifest, chance, extreme=True):
            sys.exit(f"proved, but wrong: line {place + 1} as '{spoilt}'")
        if report["correct"] == "refuted":
            assert report["status"] == 1 and report["counterexample"]["inputs"]
            if pattern and is_right(folder, manifest, chance, extreme=False):
                tally["missed by random tests"] += 1
    print(", ".join(f"{number} {what}" for what, number in sorted(tally.items())))


if __name__ == "__main__":
    main()
