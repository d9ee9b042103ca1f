"""curve_vectors.py FOLDER SPEC...: checks 'atomc run' on BoringSSL's and Wycheproof's vectors."""

import json
import re
import sys
from pathlib import Path

from reference import NAMED, OFF_CURVE, Curve, check_batch, run_batch, text_of

folder = Path(sys.argv[1])


def check_multiples(arguments):
    text = (folder / "ec_scalar_base_mult_tests.txt").read_text()
    records = re.findall(r"Curve = P-(\d+)\n(?:#.*\n)?N = (\w+)\nX = (\w+)\nY = (\w+)", text)
    for size in ["256", "384", "521"]:
        generator = Curve(NAMED / f"p{size}.curve").generator
        numbers = [[int(each, 16) for each in record[1:]] for record in records if record[0] == size]
        cases = [(n, generator, text_of((x, y) if x or y else None)) for n, x, y in numbers]
        assert len(cases) > 100
        check_batch([*arguments, "--curve", f"p{size}"], cases)


def check_key_agreement(arguments):
    groups = json.loads((folder / "ecdh_secp256r1_ecpoint_test.json").read_text())["testGroups"]
    # The others are compressed, or no points at all.
    tests = [t for g in groups for t in g["tests"] if re.fullmatch(r"04\w{128}", t["public"])]
    cases = [
        (int(t["private"], 16), (int(t["public"][2:66], 16), int(t["public"][66:], 16))) for t in tests
    ]
    lines, _ = run_batch([*arguments, "--curve", "p256"], cases)
    for test, line in zip(tests, lines, strict=True):
        if test["result"] == "invalid":
            assert line.startswith(OFF_CURVE), f"{test['tcId']} gives {line}"
        else:
            assert line.split()[0] == hex(int(test["shared"], 16)), f"{test['tcId']} gives {line}"
    invalid = sum(test["result"] == "invalid" for test in tests)
    print(len(tests) - invalid, "agreements and", invalid, "invalid points")


for spec in sys.argv[2:]:
    check_multiples(spec.split(","))
    check_key_agreement(spec.split(","))
