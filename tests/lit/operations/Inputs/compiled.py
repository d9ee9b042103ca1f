"""Compiles the library's operations for this machine, and calls them as a C program would."""

import ctypes
import random
import subprocess
from pathlib import Path

BAD_KEY, BAD_INPUT, CHECK, INFINITY = -2, -3, -4, -6

chance = random.Random(19)


@ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t)
def generator(_state, out, length):
    ctypes.memmove(out, chance.randbytes(length), length)
    return 0


def build(operation, *options):
    """The C function, with the prototype that the manual fixes."""
    folder = Path("_".join([operation, *options]).replace("=", ""))
    subprocess.run(["atomc", "compile", operation, *options, "--name", "f", "-o", folder], check=True)
    sources = [*folder.glob("*.c"), *folder.glob("*.S")]
    subprocess.run(["gcc", "-O1", "-shared", "-fPIC", *sources, "-o", folder / "f.so"], check=True)
    return ctypes.CDLL(folder.resolve() / "f.so").f


def call(function, length, *arguments):
    """The result, or the status of a call that has zeroed it."""
    out = ctypes.create_string_buffer(b"\xa5" * length, length)
    status = function(out, *arguments)
    assert status == 0 or (status < 0 and not any(out.raw)), (status, out.raw)
    return status or out.raw


def joined(length, *numbers):
    return b"".join(number.to_bytes(length, "big") for number in numbers)


def split(data):
    if isinstance(data, int):
        return data
    half = len(data) // 2
    return int.from_bytes(data[:half], "big"), int.from_bytes(data[half:], "big")


def number(data):
    """Errors are negative, so a number cannot be taken for one."""
    return data if isinstance(data, int) else int.from_bytes(data, "big")


class Operations:
    """Each is compiled when it is first called."""

    def __init__(self, *options):
        self.options = options
        self.functions = {}

    def function(self, name):
        if name not in self.functions:
            self.functions[name] = build(name, *self.options)
        return self.functions[name]


class CurveOperations(Operations):
    def __init__(self, curve, *options):
        super().__init__("--curve", curve.name, *options)
        self.field_bytes = (curve.field_bits + 7) // 8
        self.key_bytes = (curve.order.bit_length() + 7) // 8

    def public_key(self, key):
        inputs = joined(self.key_bytes, key), generator, None
        return split(call(self.function("ec_public_key"), 2 * self.field_bytes, *inputs))

    def ecdh(self, point, key):
        inputs = joined(self.field_bytes, *point), joined(self.key_bytes, key), generator, None
        return number(call(self.function("ecdh"), self.field_bytes, *inputs))

    def sign(self, digest, key, nonce=None):
        name = "ecdsa_sign" if nonce is None else "ecdsa_sign_with_nonce"
        keys = [joined(self.key_bytes, each) for each in (key, nonce) if each is not None]
        inputs = digest, ctypes.c_size_t(len(digest)), *keys, generator, None
        return split(call(self.function(name), 2 * self.key_bytes, *inputs))

    def verifies(self, signature, digest, point):
        status = self.function("ecdsa_verify")(
            joined(self.key_bytes, *signature),
            digest,
            ctypes.c_size_t(len(digest)),
            joined(self.field_bytes, *point),
        )
        assert status <= 0
        return status == 0


class RsaOperations(Operations):
    def __init__(self, bits, *options, e_bytes=4):
        super().__init__("--bits", str(bits), f"-DE={e_bytes}", *options)
        self.length, self.e_bytes = (bits + 7) // 8, e_bytes

    def inputs(self, message, n, e):
        return joined(self.length, message), joined(self.length, n), joined(self.e_bytes, e)

    def public(self, message, n, e):
        return number(call(self.function("rsa_public"), self.length, *self.inputs(message, n, e)))

    def private(self, message, n, e, parts):
        halves = [joined((self.length + 1) // 2, part) for part in parts]
        inputs = *self.inputs(message, n, e), *halves, generator, None
        return number(call(self.function("rsa_private"), self.length, *inputs))


def x25519(*options):
    function = build("x25519", *options)
    return lambda key, u: call(function, 32, u, key, generator, None)
