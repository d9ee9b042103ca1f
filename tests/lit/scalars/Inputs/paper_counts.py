"""Compares 'atomc explain --curve' with the tables of Karakoyunlu et al. and of Trichina and
Bellezza.
"""

import json
import subprocess
from fractions import Fraction

BITS = 192
HERTZ = 333.3e6
PRODUCT = BITS // 2 + 2
CHEAP_DIVISION = 5 * BITS // 2 + 6
DEAR_DIVISION = 3 * BITS**2 // 4 + 3 * BITS


def explain(schedule, curve, formulas, division=0):
    cost = f"M={PRODUCT},S={PRODUCT},A=1,I={division}"
    command = ["atomc", "explain", schedule, "--json", "--curve", curve, "--formulas", formulas]
    command += ["--cost", cost, "--exponent-bits", str(BITS)]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def divisions_and_products(counts):
    return Fraction(counts["inv"]), Fraction(counts["mul"]) + Fraction(counts["sqr"])


def check(what, found, expected):
    assert found == expected, f"{what}: {found}, not {expected}"


# Table 2 as (divisions, products): a sum, a mixed sum, a doubling, and the final transform.
OPERATIONS = {
    "weierstrass_affine": [(1, 2), None, (1, 3), None],
    "jacobian": [(0, 16), (0, 11), (0, 10), (1, 4)],
    "edwards_affine": [(2, 5), None, (2, 3), None],
    "edwards_projective": [(0, 12), (0, 11), (0, 7), (1, 2)],
}
# Table 3 for each bit, and Table 4 in milliseconds where it follows from the other tables.
SCALAR_PRODUCTS = [
    ("joye_add_always", "weierstrass_affine", (2, 5), 0.86),
    ("joye_add_always", "jacobian", (0, 26), 1.59),
    ("joye_add_always", "edwards_affine_unified", (4, 10), None),
    ("joye_add_always", "edwards_affine", (4, 8), None),
    ("joye_add_always", "edwards_projective_unified", (0, 24), 1.47),
    ("joye_add_always", "edwards_projective", (0, 19), 1.18),
    ("secure_naf", "edwards_affine_unified", (3, Fraction(15, 2)), None),
    ("secure_naf", "edwards_projective_unified", (0, 18), 1.13),
]
for schedule, formulas, per_bit, milliseconds in SCALAR_PRODUCTS:
    curve = "ed25519" if "edwards" in formulas else "p192"
    report = explain(schedule, curve, formulas, CHEAP_DIVISION if "affine" in formulas else DEAR_DIVISION)
    check(f"{schedule} on {formulas}", divisions_and_products(report["per_bit"]), per_bit)
    for name, expected in zip(["add", "mixed_add", "double", "to_affine"], OPERATIONS.get(formulas, [])):
        if expected:
            found = divisions_and_products(report["curve"]["operations"][name])
            check(f"{name} of {formulas}", found, expected)
    if milliseconds:
        time = 1000 * Fraction(report["curve"]["total"]["cost"]) / HERTZ
        print(f"{schedule} on {formulas}: {time:.2f} ms for {milliseconds}")
        assert abs(time / milliseconds - 1) < 0.05

# Trichina and Bellezza's Table 2, the rows marked "old": a doubling, an addition and a subtraction.
for curve, products in [("e2", 11), ("b163", 10)]:
    operations = explain("joye_add_always", curve, "binary_jacobian")["curve"]["operations"]
    for name, expected in [
        ("double", [5, 5, 4]),
        ("mixed_add", [products, 3, 7]),
        ("mixed_subtract", [products, 3, 8]),
    ]:
        check(f"{name} on {curve}", [int(operations[name][op]) for op in ["mul", "sqr", "add"]], expected)
