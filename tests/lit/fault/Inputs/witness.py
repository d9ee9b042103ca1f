"""witness.py REPORT COMMAND...: replays the witness of the report's first dummy with both keys."""

import json
import subprocess
import sys
from pathlib import Path

witness = json.loads(Path(sys.argv[1]).read_text())["dummies"]["found"][0]["witness"]
assert int(witness["no_effect"], 16) ^ int(witness["effect"], 16) == 1 << witness["bit"]
for key in ("no_effect", "effect"):
    command = [*sys.argv[2:], "--replay", str(witness["replay"]), "--exponent", witness[key]]
    outcome = json.loads(subprocess.check_output(command))["fault"]["outcome"]
    assert (outcome == "no_effect") == (key == "no_effect"), outcome
