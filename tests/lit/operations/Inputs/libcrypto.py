"""The keys, agreements and signatures of OpenSSL's libcrypto, on Python's numbers."""

import ctypes
import ctypes.util
import re
import subprocess

library = ctypes.CDLL(ctypes.util.find_library("crypto"))
Pointer = ctypes.c_void_p
RSA_NO_PADDING, NID_X25519 = 3, 1034


def new(name, *arguments):
    function = getattr(library, name)
    function.restype = Pointer
    made = function(*arguments)
    assert made, name
    return Pointer(made)


def big(number):
    data = number.to_bytes((number.bit_length() + 7) // 8, "big")
    return new("BN_bin2bn", data, len(data), None)


def small(pointer):
    return int(ctypes.string_at(new("BN_bn2hex", pointer)), 16)


def prime_curves():
    listing = subprocess.check_output(["openssl", "ecparam", "-list_curves"], text=True)
    curves = [Curve(name) for name in re.findall(r"^  (\S+?) *:", listing, re.MULTILINE)]
    return [curve for curve in curves if curve.is_prime]


class Curve:
    def __init__(self, name):
        self.name = name
        self.nid = library.EC_curve_nist2nid(name.encode()) or library.OBJ_sn2nid(name.encode())
        self.group = new("EC_GROUP_new_by_curve_name", self.nid)
        self.order = small(new("EC_GROUP_get0_order", self.group))
        self.cofactor = small(new("EC_GROUP_get0_cofactor", self.group))
        self.field = small(new("EC_GROUP_get0_field", self.group))
        self.field_bits = library.EC_GROUP_get_degree(self.group)
        self.is_prime = self.field.bit_length() == self.field_bits

    def coordinates(self, point):
        """None for infinity."""
        x, y = big(0), big(0)
        found = library.EC_POINT_get_affine_coordinates(self.group, point, x, y, None)
        return (small(x), small(y)) if found else None

    def point(self, coordinates):
        point = new("EC_POINT_new", self.group)
        assert library.EC_POINT_set_affine_coordinates(self.group, point, *map(big, coordinates), None)
        return point

    def point_at(self, x):
        point = new("EC_POINT_new", self.group)
        found = library.EC_POINT_set_compressed_coordinates(self.group, point, big(x), 0, None)
        return self.coordinates(point) if found else None

    def multiple(self, scalar, base=None):
        result = new("EC_POINT_new", self.group)
        factors = (None, self.point(base), big(scalar)) if base else (big(scalar), None, None)
        assert library.EC_POINT_mul(self.group, result, *factors, None)
        return self.coordinates(result)

    def sign(self, digest, scalar):
        key = new("EC_KEY_new_by_curve_name", self.nid)
        assert library.EC_KEY_set_private_key(key, big(scalar))
        signature = new("ECDSA_do_sign", digest, len(digest), key)
        return tuple(small(new(f"ECDSA_SIG_get0_{part}", signature)) for part in "rs")

    def verifies(self, signature, digest, point):
        key = new("EC_KEY_new_by_curve_name", self.nid)
        assert library.EC_KEY_set_public_key(key, self.point(point))
        pair = new("ECDSA_SIG_new")
        assert library.ECDSA_SIG_set0(pair, *map(big, signature))
        return library.ECDSA_do_verify(digest, len(digest), pair, key) == 1


class RsaKey:
    def __init__(self, bits, e):
        self.rsa = new("RSA_new")
        assert library.RSA_generate_key_ex(self.rsa, bits, big(e), None)
        self.e = e
        names = ["n", "p", "q", "dmp1", "dmq1", "iqmp"]
        self.n, *self.parts = (small(new(f"RSA_get0_{name}", self.rsa)) for name in names)

    def apply(self, function, message):
        length = library.RSA_size(self.rsa)
        out = ctypes.create_string_buffer(length)
        assert function(length, message.to_bytes(length, "big"), out, self.rsa, RSA_NO_PADDING) > 0
        return int.from_bytes(out.raw, "big")

    def public(self, message):
        return self.apply(library.RSA_public_encrypt, message)

    def private(self, message):
        return self.apply(library.RSA_private_decrypt, message)


def x25519(key, u):
    """None if the result is zero."""
    size = ctypes.c_size_t(32)
    own = new("EVP_PKEY_new_raw_private_key", NID_X25519, None, key, size)
    peer = new("EVP_PKEY_new_raw_public_key", NID_X25519, None, u, size)
    context = new("EVP_PKEY_CTX_new", own, None)
    out = ctypes.create_string_buffer(32)
    assert library.EVP_PKEY_derive_init(context) == 1
    assert library.EVP_PKEY_derive_set_peer(context, peer) == 1
    return out.raw if library.EVP_PKEY_derive(context, out, ctypes.byref(size)) == 1 else None
