"""Runs a wrapper that takes an order on a batch of moduli, and compares each line with pow().

The arguments after the sizes go to 'atomc run'. With --prime the order is that of a subgroup of
prime order, and else that of an RSA group, which is even.
"""

import argparse
import math
import random
import subprocess
import sys

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--no-order", action="store_true")
parser.add_argument("--prime", action="store_true")
parser.add_argument("--lines", type=int, default=6)
parser.add_argument("sizes")
parser.add_argument("arguments", nargs=argparse.REMAINDER)
options = parser.parse_args()
chance = random.Random(1)


def is_prime(number: int) -> bool:
    return all(pow(witness, number - 1, number) == 1 for witness in (2, 3, 5, 7, 11))


def prime(bits: int, factor: int = 2) -> int:
    """One of that many bits that is 1 modulo the even factor."""
    while True:
        number = (chance.getrandbits(bits) | 3 << bits - 2) // factor * factor + 1
        if is_prime(number):
            return number


def group(bits: int) -> tuple[int, int, int]:
    """A modulus, a multiple of the order of the bases, and the power that leads to such a base."""
    # Several primes are found much sooner than two.
    count = max(2, bits // 256)
    order = prime(bits // count * 2 // 3)
    primes = [prime(bits // count, 2 * order if options.prime else 2) for _ in range(count)]
    exponent = math.lcm(*(p - 1 for p in primes))
    if options.prime:
        return math.prod(primes), order, exponent // order
    return math.prod(primes), math.prod(p - 1 for p in primes), 1


for size in map(int, options.sizes.split(",")):
    modulus, order, cofactor = group(size)
    exponents = [0, 1, order - 1, order, 2**size - 1]
    exponents += [chance.getrandbits(size) for _ in range(options.lines)]
    lines, expected = [], []
    for exponent in exponents[-options.lines :] if options.lines < 6 else exponents:
        base = 0
        while math.gcd(base, modulus) != 1:
            base = pow(chance.randrange(modulus), cofactor, modulus)
        lines.append(f"{base} {exponent} {modulus}" + ("" if options.no_order else f" {order}"))
        expected.append(hex(pow(base, exponent, modulus)))
    command = ["atomc", "run", *options.arguments, "--seed=1", f"--exponent-bits={size}"]
    run = subprocess.run(
        [*command, "--batch=/dev/stdin"],
        input="\n".join(lines),
        stdout=subprocess.PIPE,
        text=True,
        check=False,
    )
    if run.stdout.split() != expected:
        sys.exit(f"{' '.join(command)}\ngave\n{run.stdout}for\n" + "\n".join(lines))
