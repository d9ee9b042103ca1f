"""Checks the JSON of a proved set, of a schedule, and of a refuted set, whose witness it replays."""

import json
import sys
from pathlib import Path

proved, schedule, refuted = map(json.loads, Path(sys.argv[1]).read_text().splitlines())

assert proved["formulas"] == "complete" and proved["form"] == "weierstrass"
assert proved["properties"] == {"correct": {"verdict": "proved"}}
add = proved["operations"]["add"]
assert add["computes"] == ["P + Q"]
assert add["counts"] == {"inv": 0, "mul": 17, "sqr": 0, "add": 23}
assert add["exceptions"] and all(each["needs_even_order"] for each in add["exceptions"])
assert proved["operations"]["double"]["exceptions"] == []
assert schedule["schedule"] == "montgomery_ladder"

assert refuted["properties"]["correct"]["verdict"] == "refuted"
assert refuted["operations"]["negate"]["verdict"] == "proved"
witness = refuted["operations"]["add"]["witness"]
p, a, b = (int(witness["curve"][key], 16) for key in "pab")
(x1, y1), (x2, y2), expected, found = (
    [int(value, 16) for value in point]
    for point in (*witness["points"], witness["expected"], witness["found"])
)
assert all((y * y - x**3 - a * x - b) % p == 0 for x, y in ((x1, y1), (x2, y2)))
slope = (y2 - y1) * pow(x2 - x1, -1, p)
for point, x3 in ((expected, slope**2 - x1 - x2), (found, slope - x1 - x2)):
    assert point == [x3 % p, (slope * (x1 - x3) - y1) % p]
assert found != expected
