"""vectors.py OUT BITS...: writes seeded inputs to OUT, and their powers to OUT.expected.

BITS is the size of the modulus and the exponent, or MODULUS_BITS/EXPONENT_BITS.
"""

import math
import random
import sys

out, *sizes = sys.argv[1:]
rng = random.Random(7)
with open(out, "w") as inputs, open(out + ".expected", "w") as powers:
    for size in sizes:
        bits, k = int(size.split("/")[0]), int(size.split("/")[-1])
        top = 1 << (k - 1)
        for exponent in (top | rng.getrandbits(k), top | rng.getrandbits(k), top | 1):
            modulus = rng.getrandbits(bits) | 1 << (bits - 1) | 1
            base = rng.getrandbits(bits)
            while math.gcd(base, modulus) != 1:
                base -= 1
            print(base, exponent, modulus, file=inputs)
            print(hex(pow(base, exponent, modulus)), file=powers)
