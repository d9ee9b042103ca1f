"""agree.py WHAT... [OPTION...]: the operations agree with libcrypto both ways, and refuse bad inputs.

WHAT is a curve, `prime` for every named prime curve, `x25519`, or the size of an RSA key.
"""

import sys

import compiled
import libcrypto
from compiled import BAD_INPUT, BAD_KEY, CHECK, INFINITY, chance

options = [word for word in sys.argv[1:] if word.startswith("-")]


def bad_points(curve, ours):
    x, y = curve.multiple(5)
    points = [(x, y ^ 1), (0, 0)]
    if curve.is_prime:
        points += [(x + curve.field, y), (x, y + curve.field)]
    if curve.cofactor > 1:
        found = filter(None, map(curve.point_at, range(1, 1000)))
        outside = next(point for point in found if curve.multiple(curve.order, point))
        points += [outside, curve.multiple(curve.order, outside)]
    return [point for point in points if max(point) < 256**ours.field_bytes]


def check_signatures(curve, ours, key, digest):
    order, point = curve.order, curve.multiple(key)
    first, second = ours.sign(digest, key), ours.sign(digest, key)
    assert first != second, "the nonce is not fresh"
    assert curve.verifies(first, digest, point), (key, digest)
    r, s = curve.sign(digest, key)
    assert ours.verifies((r, s), digest, point), (key, digest, r, s)
    assert ours.verifies((r, order - s), digest, point)
    forged = [(r, s ^ 1), (r ^ 1, s), (0, s), (r, 0), (0, 0), (order, s), (r + order, s), (r, s + order)]
    for signature in forged:
        assert max(signature) >= 256**ours.key_bytes or not ours.verifies(signature, digest, point)
    assert not ours.verifies((r, s), b"\x55" + digest, point)


def check_curve(curve):
    ours = compiled.CurveOperations(curve, *options)
    order, size = curve.order, ours.key_bytes
    keys = [1, 2, 3, order - 2, order - 1, 1 << (order.bit_length() - 2), chance.randrange(1, order)]
    for key in keys:
        assert ours.public_key(key) == curve.multiple(key), key
        for other in [1, order - 1, chance.randrange(1, order)]:
            peer = curve.multiple(other)
            assert ours.ecdh(peer, key) == curve.multiple(key, peer)[0], (key, other)
        check_signatures(curve, ours, key, chance.randbytes(32))
    for length in [0, 1, size - 1, size, size + 1, 64, 200]:
        for digest in [bytes(length), b"\xff" * length, chance.randbytes(length)]:
            check_signatures(curve, ours, keys[-1], digest)

    # The two terms of the sum are equal, and then opposite.
    r = curve.multiple(2)[0] % order
    for z, valid in [(r, True), (order - r, False)]:
        digest = (z << (8 * size - order.bit_length())).to_bytes(size, "big")
        assert ours.verifies((r, r), digest, curve.multiple(1)) == valid

    for key in [0, order, order + 1, 256**size - 1]:
        refusals = [ours.public_key(key), ours.ecdh(peer, key), ours.sign(b"digest", key)]
        assert refusals == 3 * [BAD_KEY], (key, refusals)
    for point in bad_points(curve, ours):
        assert ours.ecdh(point, keys[-1]) == BAD_INPUT, point
        assert not ours.verifies(curve.sign(b"digest", 5), b"digest", point), point


def check_rsa(bits):
    ours = compiled.RsaOperations(bits, *options)
    for e in [65537, 3, 2**32 - 1]:
        key = libcrypto.RsaKey(bits, e)
        n, (p, q, dp, dq, _) = key.n, key.parts
        swapped = q, p, dq, dp, pow(p, -1, q)
        for message in [0, 1, 2, n - 1, p, 5 * q, chance.randrange(n)]:
            assert ours.public(message, n, e) == key.public(message), (message, n, e)
            for parts in [key.parts, swapped]:
                assert ours.private(message, n, e, parts) == key.private(message), (message, e, parts)
        for too_large in [n, 256**ours.length - 1]:
            assert ours.public(too_large, n, e) == ours.private(too_large, n, e, key.parts) == BAD_INPUT
        for at in range(5):
            damaged = [part ^ 2 if at == index else part for index, part in enumerate(key.parts)]
            assert ours.private(message, n, e, damaged) == CHECK, at
    assert all(ours.public(2, modulus, e) < 0 for modulus, e in [(n - 1, 3), (n, 0), (n, 1), (n, 4)])


def check_x25519():
    ours = compiled.x25519(*options)
    p = 2**255 - 19
    of_order_8 = 0x00B8495F16056286FDB1329CEB8D09DA6AC49FF1FAE35616AEB8413B7C7AEBE0
    edges = [0, 1, 2, 9, of_order_8, p - 1, p, p + 1, p + 9, 2**255 - 1, 2**255 + 9, 2**256 - 1]
    for u in [*(edge.to_bytes(32, "little") for edge in edges), *(chance.randbytes(32) for _ in range(20))]:
        for key in [bytes(32), b"\xff" * 32, chance.randbytes(32)]:
            assert ours(key, u) == (libcrypto.x25519(key, u) or INFINITY), (key, u)


for what in sys.argv[1:]:
    if what in options:
        continue
    if what == "x25519":
        check_x25519()
    elif what.isdigit():
        check_rsa(int(what))
    else:
        for each in libcrypto.prime_curves() if what == "prime" else [libcrypto.Curve(what)]:
            check_curve(each)
            print(each.name, flush=True)
