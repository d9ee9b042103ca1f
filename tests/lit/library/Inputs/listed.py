"""listed.py LISTING FOLDER: `atomc list` has every schedule, and agrees with `atomc explain`."""

import json
import re
import subprocess
import sys
from pathlib import Path

entries = map(json.loads, Path(sys.argv[1]).read_text().splitlines())
listed = {entry["schedule"]: entry for entry in entries}
files = [
    path
    for path in Path(sys.argv[2]).glob("*/*.sched")
    if re.search("^schedule ", path.read_text(), re.MULTILINE)
]
assert {path.stem: path.parent.name for path in files} == {
    name: entry["family"] for name, entry in listed.items()
}

sample = ["checked_ladder", "square_always_rtl", "sabm_he_naf", "split_exponent", "secure_naf"]
for name in sample:
    explained = json.loads(subprocess.check_output(["atomc", "explain", "--json", name]))
    assert set(listed[name]["claims"]) == set(explained["verdicts"]), name
    for member in ["per_bit", "cost", "registers"]:
        assert listed[name][member] == explained[member], (name, member)
