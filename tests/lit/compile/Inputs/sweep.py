"""Compiles schedules for microcontrollers, which audits them, and compares their runs with pow()."""

import argparse
import json
import math
import random
import subprocess
import time
from pathlib import Path

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("schedules", nargs="+", type=Path)
parser.add_argument("--targets", default="avr,cortex-m0,cortex-m4")
parser.add_argument("--bits", default="8,255,256,521,1024")
parser.add_argument("--run-exponent-bits", type=int, default=40, help="keeps simulations short")
options = parser.parse_args()
numbers = random.Random(1)


def atomc(*arguments):
    command = ["atomc", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def vector(bits, k):
    modulus = numbers.getrandbits(bits) | 1 << (bits - 1) | 1
    base = 0
    while math.gcd(base, modulus) != 1:
        base = numbers.getrandbits(bits)
    return base, numbers.getrandbits(k) | 1 << (k - 1), modulus


def check(schedule, target, bits):
    common = [schedule, "--target", target, "--bits", bits]
    start = time.monotonic()
    atomc("compile", *common, "--name", "swept", "-o", options.folder)
    seconds = time.monotonic() - start
    assert json.loads((options.folder / "swept.json").read_text())["audit_verdict"] == "clean"

    vectors = [vector(bits, min(bits, options.run_exponent_bits)) for _ in range(2)]
    batch = options.folder / "vectors.txt"
    batch.write_text("".join(f"{base} {d} {n}\n" for base, d, n in vectors))
    assert atomc("run", *common, "--batch", batch).split() == [hex(pow(*v)) for v in vectors]
    print(f"{schedule.stem} {target} {bits}: compiled in {seconds:.1f} s", flush=True)


for schedule in options.schedules:
    for target in options.targets.split(","):
        for bits in options.bits.split(","):
            check(schedule, target, int(bits))
