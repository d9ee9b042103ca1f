"""rfc.py 7748|6979 [FILE]: the operations give the results of that RFC.

FILE is Mbed TLS's test_suite_ecdsa.data, which has RFC 6979's signatures on all five prime curves.
"""

import hashlib
import hmac
import re
import sys
from pathlib import Path

import compiled
import libcrypto


def check_7748():
    x25519 = compiled.x25519()
    nine = bytes([9]) + bytes(31)
    for key, u, result in [
        (
            "a546e36bf0527c9d3b16154b82465edd62144c0ac1fc5a18506a2244ba449ac4",
            "e6db6867583030db3594c1a424b15f7c726624ec26b3353b10a903a6d0ab1c4c",
            "c3da55379de9c6908e94ea4df28d084f32eccf03491c71f754b4075577a28552",
        ),
        (
            "4b66e9d4d1b4673c5ad22691957d6af5c11b6421e0ea01d42ca4169e7918ba0d",
            "e5210f12786811d3f4b7959d0538ae2c31dbe7106fc03c3efc4cd549c715a493",
            "95cbde9476e8907d7aade45cb4b873f88b595a68799fa152e6f8f7647aac7957",
        ),
        (
            "77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a",
            nine.hex(),
            "8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a",
        ),
        (
            "77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a",
            "de9edb7d7b7dc1b4d35b61c2ece435373f8343c85b78674dadfc7e146f882b4f",
            "4a5d9d5ba4ce2de1728e3bf480350f25e07e21c947d19e3376f09b3c1e161742",
        ),
    ]:
        assert x25519(bytes.fromhex(key), bytes.fromhex(u)).hex() == result, key
    key = u = nine
    for _ in range(1000):
        key, u = x25519(key, u), key
    assert key.hex() == "684cf59ba83309552800ef566f2f4d3c1c3887c49360e3875f2eb94d99532c51"


def nonce_of(order, key, digest, hash_name):
    """Section 3.2."""
    bits, size = order.bit_length(), len(digest)

    def leftmost(data):
        return int.from_bytes(data, "big") >> max(8 * len(data) - bits, 0)

    seed = compiled.joined((bits + 7) // 8, key, leftmost(digest) % order)
    k, v = bytes(size), b"\x01" * size
    for separator in [b"\x00", b"\x01"]:
        k = hmac.digest(k, v + separator + seed, hash_name)
        v = hmac.digest(k, v, hash_name)
    while True:
        stream = b""
        while 8 * len(stream) < bits:
            v = hmac.digest(k, v, hash_name)
            stream += v
        if 0 < leftmost(stream) < order:
            return leftmost(stream)
        k = hmac.digest(k, v + b"\x00", hash_name)
        v = hmac.digest(k, v, hash_name)


def check_6979(cases):
    built = {}
    for size, key, hash_name, message, *signature in cases:
        curve = libcrypto.Curve(f"P-{size}")
        ours = built.setdefault(size, compiled.CurveOperations(curve))
        digest = hashlib.new(hash_name, message.encode()).digest()
        nonce = nonce_of(curve.order, int(key, 16), digest, hash_name)
        assert ours.sign(digest, int(key, 16), nonce) == tuple(int(half, 16) for half in signature)
        for bad in [0, curve.order]:
            assert ours.sign(digest, int(key, 16), bad) == compiled.BAD_KEY
    print(len(cases), "signatures")


if sys.argv[1] == "7748":
    check_7748()
elif len(sys.argv) > 2:
    record = r'det_test_vectors:\w+_SECP(\d+)R1:"(\w+)":MBEDTLS_MD_(\w+):"(\w+)":"(\w+)":"(\w+)"'
    check_6979(re.findall(record, Path(sys.argv[2]).read_text()))
else:
    key = "c9afa9d845ba75166b5c215767b1d6934e50c3db36e89b127b8a622b120f6721"
    r = "efd48b2aacb6a8fd1140dd9cd45e81d69d2c877b56aaf991c34d0ea84eaf3716"
    s = "f7cb1c942d657c41d436c7a1b6e29f65f3e900dbb9aff4064dc4ab2f843acda8"
    check_6979([("256", key, "sha256", "sample", r, s)])
