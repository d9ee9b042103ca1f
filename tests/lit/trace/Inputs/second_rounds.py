"""second_rounds.py DIR FUNCTION: compares the first round of each bit with its second round.

It looks at the start of a function of one 32-bit limb, where the operands are multiplied. The very
first instruction is left out: it saves the driver's registers.
"""

import random
import sys
from statistics import fmean, variance

from recording import matrix, part

folder, function = sys.argv[1:]
traces = matrix(folder, "traces.npy")
rounds = {}
previous, number = None, 0
for trace, begin, end, bit, _ in matrix(folder, "rounds.npy"):
    number = number + 1 if (trace, bit) == previous else 0
    previous = trace, bit
    # Early in a trace, a register still holds the constant 1.
    if 8 <= bit < 56:
        rounds.setdefault(number, []).append(traces[trace][begin:end])

differences = []
for position in part(folder, function)[1:30]:
    first, second = ([samples[position] for samples in rounds[n]] for n in (0, 1))
    difference = fmean(first) - fmean(second)
    error = (variance(first) / len(first) + variance(second) / len(second)) ** 0.5
    if abs(difference) > 4.5 * error:
        differences.append(difference)

draw = random.Random(1).getrandbits
expected = fmean(
    (draw(32) ** 2).bit_count() - (draw(32) * draw(32)).bit_count() for _ in range(50000)
)
if not differences:
    print("no difference")
elif all(abs(difference - expected) < 0.25 for difference in differences):
    print("lighter by as much as a square is lighter than a product")
else:
    print(f"differences of {differences}, and not of {expected}")
