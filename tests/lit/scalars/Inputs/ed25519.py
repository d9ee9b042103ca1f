"""ed25519.py SPEC...: derives the public keys of RFC 8032, section 7.1, with 'atomc run'."""

import hashlib
import sys

from reference import NAMED, Curve, run_batch

KEYS = {
    "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60": (
        "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a"
    ),
    "4ccd089b28ff96da9db6c346ec114e0f5b8a319f35aba624da8cf6ed4fb8a6fb": (
        "3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c"
    ),
    "c5aa8df43f9f837bedb7442f31dcb7b166d38535076f094b85ce3a2e0b4458f7": (
        "fc51cd8e6218a1a38da47ed00230f0580816ed13ba3303ac5deb911548908025"
    ),
}


def scalar_of(secret):
    digest = int.from_bytes(hashlib.sha512(bytes.fromhex(secret)).digest()[:32], "little")
    return digest & (1 << 254) - 8 | 1 << 254


def encode(line):
    x, y = (int(word, 16) for word in line.split())
    return (y | (x & 1) << 255).to_bytes(32, "little").hex()


curve = Curve(NAMED / "ed25519.curve")
for spec in sys.argv[1:]:
    cases = [(scalar_of(secret), curve.generator) for secret in KEYS]
    lines, errors = run_batch([*spec.split(","), "--curve", "ed25519"], cases)
    assert [encode(line) for line in lines] == list(KEYS.values()), f"{spec}: {lines} {errors}"
