"""Checks schedules on tiny curves: every pair of coordinates, and every scalar up to twice the
number of points. Each SPEC is a schedule and options for 'atomc run', separated by commas.
"""

import argparse
import itertools
from pathlib import Path

from reference import OFF_CURVE, Curve, check_batch, run_batch, text_of

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--curves", nargs="+", required=True, type=Path)
parser.add_argument("--formulas", nargs="+", help="try each that is meant for the curve")
parser.add_argument("--run", nargs="+", required=True, metavar="SPEC")
parser.add_argument("--points", type=int, help="only so many, for the simulators")
options = parser.parse_args()


def cases_on(curve):
    # Two rows lie outside the field, and equal others in it modulo its size.
    pairs = list(itertools.product(range(curve.field.size + 2), repeat=2))
    points = [pair for pair in pairs if curve.contains(*pair)]
    assert len(points) + (curve.neutral is None) == curve.count
    cases = [(1, pair, OFF_CURVE) for pair in pairs if pair not in points][: options.points]
    for point in points[: options.points]:
        product = curve.neutral
        for scalar in range(2 * curve.count + 2):
            cases.append((scalar, point, text_of(product)))
            product = curve.add(product, point)
    return cases


for path in options.curves:
    curve = Curve(path)
    cases = cases_on(curve)
    length = ["--exponent-bits", str((2 * curve.count + 1).bit_length())]
    for formulas in options.formulas or [None]:
        choice = ["--curve", curve.path, *(["--formulas", formulas] if formulas else [])]
        name = f"{path.stem} {Path(formulas).stem if formulas else 'default'}"
        if formulas:
            errors = run_batch(["montgomery_ladder", *choice], [])[1]
            if "cannot run a group schedule" in errors:
                if "no guard handles that" in errors:
                    print(f"{name}: refused")
                continue
        for spec in options.run:
            check_batch([*spec.split(","), *choice, *length], cases)
        print(f"{name}: right")
