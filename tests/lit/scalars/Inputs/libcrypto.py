"""libcrypto.py CURVES SPEC...: compares 'atomc run' with OpenSSL on named curves.

CURVES is a comma-separated list, or 'all'. Each SPEC is a schedule and its options, separated by
commas.
"""

import ctypes
import ctypes.util
import random
import sys

from reference import NAMED, Curve, check_batch, text_of

OPENSSL_NAMES = {
    "p192": "prime192v1",
    "p256": "prime256v1",
    "p384": "secp384r1",
    "p521": "secp521r1",
    "secp256k1": "secp256k1",
    "b163": "sect163r2",
    "b233": "sect233r1",
    "b283": "sect283r1",
    "b571": "sect571r1",
    "k233": "sect233k1",
    "e2": "c2pnb163v1",
}

library = ctypes.CDLL(ctypes.util.find_library("crypto"))


def call(name, *arguments, result=ctypes.c_void_p):
    function = getattr(library, name)
    function.restype = result
    return ctypes.c_void_p(function(*arguments)) if result is ctypes.c_void_p else function(*arguments)


def succeed(name, *arguments):
    assert call(name, *arguments, result=ctypes.c_int) == 1, name


def big(number):
    data = number.to_bytes(number.bit_length() // 8 + 1, "big")
    return call("BN_bin2bn", data, len(data), None)


def small(number):
    return int(call("BN_bn2hex", number, result=ctypes.c_char_p), 16)


def multiply(group, scalar, point):
    base, product = call("EC_POINT_new", group), call("EC_POINT_new", group)
    succeed("EC_POINT_set_affine_coordinates", group, base, big(point[0]), big(point[1]), None)
    succeed("EC_POINT_mul", group, product, None, base, big(scalar), None)
    if call("EC_POINT_is_at_infinity", group, product, result=ctypes.c_int):
        return None
    x, y = big(0), big(0)
    succeed("EC_POINT_get_affine_coordinates", group, product, x, y, None)
    return small(x), small(y)


def compare(names, specs, scalars_for):
    """`scalars_for` gives the scalars to try on a generator of some order, besides random ones."""
    random.seed(1)
    for name in OPENSSL_NAMES if names == "all" else names.split(","):
        curve = Curve(NAMED / f"{name}.curve")
        number = call("OBJ_sn2nid", OPENSSL_NAMES[name].encode(), result=ctypes.c_int)
        group = call("EC_GROUP_new_by_curve_name", number)
        n = curve.order
        assert small(call("EC_GROUP_get0_order", group)) == n
        pairs = [(scalar, curve.generator) for scalar in scalars_for(n)]
        for _ in range(10):
            scalar = random.randrange(n)
            pairs.append((scalar, multiply(group, random.randrange(1, n), curve.generator)))
        cases = [(each, point, text_of(multiply(group, each, point))) for each, point in pairs]
        for spec in specs:
            check_batch([*spec.split(","), "--curve", name], cases)
        print(f"{name}: {len(cases)} products agree")


def awkward_scalars(n):
    """Those near the order make a window's last addition meet P = Q or P = -Q."""
    scalars = [*range(8), *range(n - 34, n + 35), 2 * n - 1, 2 * n, 2 * n + 1]
    return [*scalars, (n - 1) // 2, (n + 1) // 2, (1 << n.bit_length()) - 1]


if __name__ == "__main__":
    compare(sys.argv[1], sys.argv[2:], awkward_scalars)
