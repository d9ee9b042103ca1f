"""short_scalars.py CURVE SPEC...: compares 'atomc run' with affine arithmetic on a Montgomery curve
and its twist, for short scalars, on bases of small order and on others.
"""

import random
import subprocess
import sys

from reference import NAMED, Curve

BITS = 7
curve = Curve(NAMED / f"{sys.argv[1]}.curve")
p = curve.field.size


def multiple(d, u):
    """The x of d times (u, 1) on the curve whose B puts it there, or None for infinity."""
    b = (u**3 + curve.a * u * u + u) % p
    if b == 0:
        return u if d % 2 else None

    def add(first, second):
        if first is None or second is None:
            return first or second
        (x1, y1), (x2, y2) = first, second
        if x1 == x2 and (y1 + y2) % p == 0:
            return None
        rise, run = (3 * x1 * x1 + 2 * curve.a * x1 + 1, 2 * b * y1) if x1 == x2 else (y2 - y1, x2 - x1)
        slope = rise * pow(run, -1, p)
        x = (b * slope * slope - curve.a - x1 - x2) % p
        return x, (slope * (x1 - x) - y1) % p

    total = None
    for bit in f"{d:b}":
        total = add(add(total, total), (u, 1) if bit == "1" else None)
    return total and total[0]


random.seed(1)
bases = [0, 1, p - 1, 2, curve.generator[0], random.randrange(p)]
# One of the highest small order.
candidates = (multiple(curve.order, u) for u in range(2, 99))
bases.append(next(u for u in candidates if u and multiple(curve.count // curve.order // 2, u) == 0))
for spec in sys.argv[2:]:
    top = 1 << BITS - 1 if "top_bit" in spec else 0
    inputs = [(d | top, u) for u in dict.fromkeys(bases) for d in (0, 1, 2, 13, 44, 127)]
    expected = ["infinity" if x is None else hex(x) for x in (multiple(*row) for row in inputs)]
    command = ["atomc", "run", *spec.split(","), "--curve", sys.argv[1], "--batch", "/dev/stdin"]
    command += ["--exponent-bits", str(BITS)]
    rows = "".join(f"{d:#x} {u:#x}\n" for d, u in inputs)
    done = subprocess.run(command, input=rows, capture_output=True, text=True, check=False)
    assert done.stdout.splitlines() == expected, f"{command}: {done.stdout}{done.stderr}"
    print(f"{spec}: {len(inputs)} products agree")
