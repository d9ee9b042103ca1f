"""replay.py FOLDER FILE...: cvc5 confirms every obligation of each schedule, operation and formula set."""

import re
import subprocess
import sys
from pathlib import Path

replayed = 0
# The proof of a caller repeats those of its callees.
confirmed = set()
for source in map(Path, sys.argv[2:]):
    if not re.search("^(schedule|operation|formulas) ", source.read_text(), re.MULTILINE):
        continue
    folder = Path(sys.argv[1], source.stem)
    verify = ["atomc", "verify", "--timeout", "600", "--proof", folder, source]
    verdict = subprocess.run(verify, capture_output=True, text=True, check=False)
    # A leaky schedule is refuted, and the proofs of its other claims are still written.
    assert verdict.returncode == (source.parent.name == "leaky"), (source, verdict.stderr)
    files = sorted(folder.glob("*.smt2"))
    # A proof of one length at a time asks no solver.
    assert files or re.search("^  requires k <= ", source.read_text(), re.MULTILINE), source
    for file in files:
        if (script := file.read_text()) in confirmed:
            continue
        confirmed.add(script)
        answer = subprocess.run(["cvc5", "--tlimit=120000", file], capture_output=True, check=False)
        assert answer.stdout == b"unsat\n", (file, answer)
    print(source.stem, len(files), flush=True)
    replayed += 1
assert replayed > 0
