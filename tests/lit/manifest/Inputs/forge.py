"""forge.py MANIFEST [MEMBER=JSON...]: sets members, and gives each listed file its present hash."""

import hashlib
import json
import sys
from pathlib import Path

path = Path(sys.argv[1])
manifest = json.loads(path.read_text())
for name in manifest["files"]:
    manifest["files"][name] = hashlib.sha256((path.parent / name).read_bytes()).hexdigest()
for setting in sys.argv[2:]:
    member, value = setting.split("=", 1)
    *parents, last = member.split(".")
    place = manifest
    for parent in parents:
        place = place[parent]
    place[last] = json.loads(value)
path.write_text(json.dumps(manifest))
