"""units.py LIMB FOLDER: bases that are no units, and draws of units where they are rare."""

import ctypes
import math
import sys

from generated import Generated, Generator, chance, seeded, to_bytes

LIMB = int(sys.argv[1])
LADDER = "-Dinner=montgomery_ladder"
PRIMES = [p for p in range(3, 190) if all(p % q for q in range(2, p))]
SMOOTH = math.prod(PRIMES)

code = Generated("blinded_exponent", LADDER, "--bits=136", "--exponent-bits=9", limb=LIMB)
P, Q = 2**61 - 1, 2**75 - 97
GROUPS = [(1, 1), (9, 6), (77, 30), (P, P - 1), (P * P, P * (P - 1)), (P * Q, (P - 1) * (Q - 1))]
for modulus, order in GROUPS:
    bases = [0, 1, 3, 7, P, Q, modulus, 2**136 // modulus * modulus - modulus, 2**136 - 1]
    for base in bases + [chance.getrandbits(136) for _ in range(8)]:
        for d in (0, 1, 256, 510):
            inputs = to_bytes(base, 136), to_bytes(d, 9), to_bytes(modulus, 136)
            refused = math.gcd(base, modulus) not in (1, modulus)
            expected = (code.macro("ERROR_BASE"), 0) if refused else (0, pow(base, d, modulus))
            assert code.call(*inputs, to_bytes(order, 136), seeded, None) == expected, (base, d)

code = Generated("masked_exponent", LADDER, "--bits=256", limb=LIMB, expose=True)
masks = set()
for _ in range(100):
    status, (mask, rest) = code.exponents(12345, to_bytes(2 * SMOOTH, 256))
    assert status == 0 and mask * rest % (2 * SMOOTH) == 12345
    masks.add(mask)
assert len(masks) == 100 and min(masks) > 2**16


def stuck(_state: int, out: int, length: int) -> int:
    """Gives 1 and then only 0, so that every candidate is 3."""
    ctypes.memmove(out, to_bytes(next(first, 0), 8 * length), length)
    return 0


first = iter([1])
failure = code.exponents(5, to_bytes(6, 256), Generator(stuck))
assert failure == (code.macro("ERROR_RANDOM"), [0, 0])

code = Generated(f"{sys.argv[2]}/draw.sched", "--allow-unproved", "--bits=256", limb=LIMB)
for modulus in (SMOOTH, 3**100 * 5**40, 3 * (2**127 - 1)):
    inputs = bytes(32), bytes(32), to_bytes(modulus, 256)
    draws = {code.call(*inputs, seeded, None)[1] for _ in range(50)}
    assert all(math.gcd(draw, modulus) == 1 for draw in draws)
    assert len(draws) == 50 and 1 not in draws, modulus
