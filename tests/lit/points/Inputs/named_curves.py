"""named_curves.py CURVES SPEC...: compares 'atomc run' with OpenSSL, on scalars up to the order.
The arguments are those of libcrypto.py.
"""

import sys

from libcrypto import awkward_scalars, compare

margin = 3 if any("NAF=1" in spec for spec in sys.argv) else 0
compare(sys.argv[1], sys.argv[2:], lambda n: [d for d in awkward_scalars(n) if d + margin <= n])
