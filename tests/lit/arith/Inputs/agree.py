"""Runs a batch of exponentiations, and compares each line with Python's pow.

The arguments are the primes, separated by commas, and then those of 'atomc run'.
"""

import random
import subprocess
import sys
import tempfile

chance = random.Random(9)
cases = []
for modulus in (int(text, 0) for text in sys.argv[1].split(",")):
    bits = modulus.bit_length()
    bases = [0, 1, modulus - 1, 2**bits - 1, chance.getrandbits(bits), chance.getrandbits(bits)]
    cases += [(base, chance.getrandbits(40), modulus) for base in bases]
    cases += [(0, 0, modulus), (bases[-1], 2**40 - 1, modulus)]

with tempfile.NamedTemporaryFile("w") as batch:
    batch.writelines(f"{base} {exponent} {modulus}\n" for base, exponent, modulus in cases)
    batch.flush()
    command = ["atomc", "run", *sys.argv[2:], "--exponent-bits", "40", "--batch", batch.name]
    lines = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout.split("\n")
for case, line in zip(cases, lines + [""] * len(cases)):
    if line != hex(pow(*case)):
        sys.exit(f"{command}: pow{case} gives {line!r}")
