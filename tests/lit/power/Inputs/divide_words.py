"""divide_words.py ROOT: scalar_divide_words agrees with divmod, and stays within its arrays."""

import ctypes
import random
import subprocess
import sys
import tempfile
from pathlib import Path

runtime = Path(sys.argv[1]) / "runtime"
chance = random.Random(1)
GUARD = b"\xa5" * 8


def number(bits: int) -> int:
    """Of any length up to this, and often with long runs, where an estimate is at its worst."""
    length = chance.choice([bits, chance.randint(1, bits)])
    near = (1 << length) - (1 << chance.randrange(length))
    return chance.choice(
        [chance.getrandbits(length), near, 1 << length - 1, (1 << length - 1) | 1]
    )


def array(value: int, size: int) -> ctypes.Array:
    return ctypes.create_string_buffer(
        value.to_bytes(size, "little") + GUARD, size + len(GUARD)
    )


for limb in (8, 32, 64):
    with tempfile.TemporaryDirectory() as folder:
        macros = [f"LIMB_BITS={limb}", "LIMBS=1", "INVERSE_LIMBS=1", "FN(name)=name"]
        command = ["gcc", "-shared", "-fPIC", "-o", f"{folder}/divide.so"]
        command += [f"-DATOMC_{macro}" for macro in macros]
        command += [f"-I{runtime / name}" for name in ("include", "mp", "mp/kernels")]
        command += [
            runtime / f"scalar/scalar_{name}.c"
            for name in ("divide_words", "add", "negative")
        ]
        subprocess.run(command, check=True)
        divide = ctypes.CDLL(f"{folder}/divide.so").scalar_divide_words
    for _ in range(1500):
        size, m_size = 8 * chance.randint(1, 8), 8 * chance.randint(1, 5)
        a, m = number(8 * size - 1), max(number(8 * m_size - 1), 1)
        a = chance.choice([a, a, a - a % m, max(a - a % m - 1, 0)])
        arrays = (
            array(a, size),
            array(0, m_size),
            array(m, m_size),
            array(1, size + 2 * m_size + 128),
        )
        divide(
            arrays[0],
            ctypes.c_size_t(size),
            *arrays[1:3],
            ctypes.c_size_t(m_size),
            arrays[3],
        )
        assert all(each.raw.endswith(GUARD) for each in arrays)
        found = tuple(
            int.from_bytes(each.raw[: -len(GUARD)], "little") for each in arrays[:2]
        )
        assert found == divmod(a, m), (limb, a, m)
