"""recover.py PROFILE VICTIM: prints the exponent in VICTIM's first trace, from its samples alone.

PROFILE is a recording of the ladder, which shows what a squaring and a product look like.
"""

import sys
from statistics import correlation

from recording import matrix, part

profile, victim = sys.argv[1:]
means = [row[0] for row in matrix(profile, "tests.npy")]
templates = {name[0]: [means[i] for i in part(profile, name)] for name in ("sqr", "mul")}
trace = matrix(victim, "traces.npy")[0]

operations = ""
position = 0
while position + max(map(len, templates.values())) <= len(trace):
    fits = {
        letter: correlation(template, trace[position : position + len(template)])
        for letter, template in templates.items()
    }
    letter = max(fits, key=fits.get)
    if fits[letter] > 0.85:
        operations += letter
        position += len(templates[letter]) - 1
    position += 1

# Products bring the base into Montgomery form, and one more takes the result out.
bits = operations.lstrip("m")[:-1].replace("sm", "1").replace("s", "0")
print(hex(int(bits, 2)))
