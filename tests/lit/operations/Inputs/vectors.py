"""vectors.py FOLDER SET...: the operations on the public vectors.

A SET is `wycheproof`, `powers`, a curve such as `P-256`, or a size of NIST's RSA keys.
"""

import json
import math
import re
import sys
from pathlib import Path

import compiled
import libcrypto
from compiled import BAD_INPUT, BAD_KEY

folder = Path(sys.argv[1])


def check_wycheproof():
    ours = compiled.CurveOperations(libcrypto.Curve("P-256"))
    groups = json.loads((folder / "ecdh_secp256r1_ecpoint_test.json").read_text())["testGroups"]
    # The others are compressed, or no points at all.
    tests = [t for g in groups for t in g["tests"] if re.fullmatch(r"04\w{128}", t["public"])]
    for test in tests:
        found = ours.ecdh(compiled.split(bytes.fromhex(test["public"][2:])), int(test["private"], 16))
        assert found == (BAD_INPUT if test["result"] == "invalid" else int(test["shared"], 16)), test
    return len(tests)


def check_multiples(name):
    curve = libcrypto.Curve(name)
    ours = compiled.CurveOperations(curve)
    text = (folder / "ec_scalar_base_mult_tests.txt").read_text()
    records = re.findall(rf"Curve = {name}\n(?:#.*\n)?N = (\w+)\nX = (\w+)\nY = (\w+)", text)
    for key, x, y in ([int(each, 16) for each in record] for record in records):
        assert ours.public_key(key) == ((x, y) if 0 < key < curve.order else BAD_KEY), key
    return len(records)


def parts_of(n, e, d):
    """A square root of 1 other than 1 and -1 gives a prime (Miller)."""
    multiple = e * d - 1
    for base in range(2, 200):
        exponent = multiple
        while exponent % 2 == 0 and (root := pow(base, exponent := exponent // 2, n)) == 1:
            pass
        if 1 < (p := math.gcd(root - 1, n)) < n:
            q = n // p
            return p, q, d % (p - 1), d % (q - 1), pow(q, -1, p)
    raise AssertionError(n)


def check_decryptions(bits):
    """These keys have an e that is nearly as long as n."""
    ours = compiled.RsaOperations(bits, e_bytes=bits // 8)
    section = (folder / "RSADPComponent800_56B.txt").read_text().split(f"[mod = {bits}]")[1]
    record = r"\nn = (\w+)\s+e = (\w+)\s+d = (\w+)\s+c = +(\w+)\s+Result = (?:Pass\s+k = (\w+)|Fail)"
    records = re.findall(record, section.split("[mod")[0])
    for *numbers, k in records:
        n, e, d, c = (int(each, 16) for each in numbers)
        assert ours.private(c, n, e, parts_of(n, e, d)) == (int(k, 16) if k else BAD_INPUT), n
        assert not k or ours.public(int(k, 16), n, e) == c, n
    return len(records)


def check_powers():
    """Those that RSA allows give their result, and all others an error."""
    ours = compiled.RsaOperations(4096, e_bytes=512)
    text = (folder / "mod_exp_tests.txt").read_text()
    found = re.findall(r"ModExp = (\w+)\nA = (\w+)\nE = (\w+)\nM = (\w+)", text)
    records = [[int(each, 16) for each in record] for record in found]
    records = [record for record in records if max(record) < 2**4096]
    for power, base, e, n in records:
        allowed = n % 2 == e % 2 == 1 and e > 1 and base < n
        result = ours.public(base, n, e)
        assert result == power if allowed else result < 0, (base, e, n)
    return len(records)


for name in sys.argv[2:]:
    if name.isdigit():
        count = check_decryptions(int(name))
    elif name.startswith("P-"):
        count = check_multiples(name)
    else:
        count = {"wycheproof": check_wycheproof, "powers": check_powers}[name]()
    print(f"{name}: {count}", flush=True)
