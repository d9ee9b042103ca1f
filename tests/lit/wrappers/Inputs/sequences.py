"""sequences.py LIMB: register_sequence takes just the sequences that compute the exponent."""

import sys

from generated import Generated, chance, to_bytes

STEPS = 260
MODULUS = 2**61 - 1
sizes = ["--bits=61", "--exponent-bits=64", f"--param-bits=sequence={8 * STEPS}"]
code = Generated("register_sequence", *sizes, "--timeout=600", limb=int(sys.argv[1]))


def check(steps: list[int]) -> None:
    logarithms = [0, 1, 0, 0]
    for step in [0] * (STEPS - len(steps)) + steps:
        logarithms[step >> 4 & 3] = logarithms[step >> 2 & 3] + logarithms[step & 3]
    low = logarithms[1] % 2**64
    for d in (low, low ^ 1 << chance.randrange(64)):
        inputs = to_bytes(3, 61), to_bytes(d, 64), to_bytes(MODULUS, 61)
        right = d == logarithms[1]
        expected = (0, pow(3, d, MODULUS)) if right else (code.macro("ERROR_PARAMETER"), 0)
        assert code.call(*inputs, bytes(steps).rjust(STEPS, b"\0")) == expected, (steps, d)


for _ in range(100):
    check([0x35] + [chance.getrandbits(8) for _ in range(chance.randrange(STEPS))])
# The power 2^n + 1 is not 1 for any n, and a register that is not used may grow as it likes.
for doublings in range(STEPS - 2):
    check([0x21] + [0x2A] * doublings + [0x19])
check([0x21] + [0x2A] * (STEPS - 2) + [0x15])
