"""Changes each entry of one table of recodings.sched in turn, and expects a refutation."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

library, table, name = Path(sys.argv[1]), sys.argv[2], sys.argv[3]
text = re.sub(r"//.*", "", (library / "common/recodings.sched").read_text())
schedule = shutil.copy(library / f"leaky/{name}.sched", ".")
start = text.index(f"matrix {table} =")
entries = list(re.compile(r"-?\d+").finditer(text, start, text.index(";", start)))
assert entries
for entry in entries:
    other = {"0": "1", "1": "0", "-1": "1"}[entry[0]]
    Path("recodings.sched").write_text(text[: entry.start()] + other + text[entry.end() :])
    run = subprocess.run(["atomc", "verify", "--json", schedule], capture_output=True, check=False)
    properties = json.loads(run.stdout)["properties"]
    verdicts = [properties[claim]["verdict"] for claim in ("safe", "correct")]
    assert "refuted" in verdicts, (entry, verdicts)
