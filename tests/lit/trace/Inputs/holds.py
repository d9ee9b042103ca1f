"""holds.py CONDITION...: checks Python conditions on the fields of the JSON report on its input."""

import json
import sys

report = json.load(sys.stdin)
for condition in sys.argv[1:]:
    assert eval(condition, dict(report)), f"{condition}\n{json.dumps(report)[:3000]}"
