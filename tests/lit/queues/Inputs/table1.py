"""Summarises each line of `atomc explain --json` for a schedule with one queue."""

import json
import sys

for line in sys.stdin:
    report = json.loads(line)
    (queue,) = report["queues"]
    verdicts = sorted(set(report["verdicts"].values()))
    costs = report["per_bit"]["mul"], queue["executed_mul_per_bit"]
    print(report["schedule"], *verdicts, *costs, queue["size"])
