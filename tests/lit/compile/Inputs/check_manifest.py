"""check_manifest.py MANIFEST SOURCE: the manifest's hashes are those of its folder and source."""

import hashlib
import json
import sys
from pathlib import Path


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


path, source = map(Path, sys.argv[1:])
manifest = json.loads(path.read_text())
assert manifest["source"]["sha256"] == sha256(source)
assert manifest["files"] == {f.name: sha256(f) for f in path.parent.iterdir() if f != path}
