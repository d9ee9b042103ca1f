"""blinded_bits.py CURVE_FILE...: every bit of a blinded exponent varies, as far as one can."""

import math
import sys
from pathlib import Path

from generated import Generated, chance, to_bytes

LADDER = ["blinded_exponent", "-Dinner=montgomery_ladder"]
DRAWS = 256


def steady_bits(code: Generated, order: bytes = b"") -> list[int]:
    """Those that have one value in three draws of four, which is eight deviations from half."""
    bits = code.macro("EXPONENT_BITS")
    d = chance.getrandbits(bits)
    blinded = [code.exponents(d, order)[1][0] for _ in range(DRAWS)]
    # No multiple of an even order changes the bits below its lowest one.
    step = math.gcd(*(value - d for value in blinded))
    assert step.bit_length() > bits - 16
    lowest = (step & -step).bit_length() - 1
    assert lowest <= 3
    ones = {at: sum(value >> at & 1 for value in blinded) for at in range(lowest, bits)}
    return [at for at, count in ones.items() if abs(count - DRAWS / 2) > DRAWS / 4]


for path in sys.argv[1:]:
    curve = Path(path).stem
    assert not steady_bits(Generated(*LADDER, "--curve", curve, expose=True)), curve

passed = Generated(*LADDER, "--bits=521", expose=True)
assert not steady_bits(passed, to_bytes(2**521 - 2, 521))
assert not steady_bits(passed, to_bytes(2**520 + 2**260 + 1, 521))
assert len(steady_bits(Generated(*LADDER, "--curve=p521", "-DT=64", expose=True))) > 180
