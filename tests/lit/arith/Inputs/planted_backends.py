"""Plants bugs in the example back end, and expects the conformance test to name each.

The argument is the example's folder. short.o and flow.o are the test, and the same for memcheck.
"""

import subprocess
import sys
from pathlib import Path

folder = Path(sys.argv[1])
example = (folder / "gmp_backend.c").read_text()

BUGS = [
    ("trim(x, mpn_cnd_add_n(1, x, x, y, n), m, n);", "mpn_add_n(x, x, y, n);", "is wrong"),
    ("borrow & ~top", "borrow | (0 * top)", "import and export"),
    ("  r[n - 1] |= top << (GMP_NUMB_BITS - 1);", "  (void)top;", "FAILED"),
    (
        "  multiply(backend, second, a1, b1);\n",
        "  deliver(backend, r0, first);\n  multiply(backend, second, a1, b1);\n",
        "pair is wrong",
    ),
    ("return (uint8_t)unit;", "return unit | 1;", "whether there is an inverse"),
    ("memcpy(to, a, backend->element_bytes);", "memcpy(to, a, backend->element_bytes + 1);", "past"),
    ("mpn_cnd_add_n(borrow & ~top, r, r, m, n);", "if (borrow & ~top) mpn_add_n(r, r, m, n);", None),
]

for right, wrong, message in BUGS:
    assert example.count(right) == 1, right
    Path("planted.c").write_text(example.replace(right, wrong))
    test = "short.o" if message else "flow.o"
    subprocess.run(["gcc", f"-I{folder}", "planted.c", test, "-lgmp", "-o", "planted"], check=True)
    memcheck = ["valgrind", "-q", "--error-exitcode=1", "--exit-on-first-error=yes"]
    command = ["./planted"] if message else [*memcheck, "./planted"]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode != 1 or (message or "Conditional jump") not in run.stdout + run.stderr:
        sys.exit(f"not caught: {wrong}\n{run.stdout}{run.stderr}")
