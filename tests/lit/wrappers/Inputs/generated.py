"""Generated C as a library, with a seeded generator."""

import ctypes
import json
import random
import subprocess
import tempfile
from pathlib import Path
from typing import Any

chance = random.Random(1)

# The function that makes a wrapper's exponents is static.
EXPOSED = """#include "p.c"
int exponents(uint8_t *out, const uint8_t *d, const uint8_t *order, atomc_generator generator) {
  atomc_random source;
  p_rt_random_open(&source, generator, 0);
  return (int16_t)p_run_scalars(out, d, ORDER &source);
}
"""
Generator = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t)


def fill(_state: int, out: int, length: int) -> int:
    ctypes.memmove(out, chance.randbytes(length), length)
    return 0


seeded = Generator(fill)


def to_bytes(number: int, bits: int) -> bytes:
    return number.to_bytes((bits + 7) // 8, "big")


class Generated:
    def __init__(self, *arguments: str, limb: int = 64, expose: bool = False) -> None:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            options = ["--target=portable", "--name=p", "-o", name]
            subprocess.run(["atomc", "compile", *arguments, *options], check=True)
            self.header = (folder / "p.h").read_text()
            self.wrapper = json.loads((folder / "p.json").read_text()).get("wrapper")
            if expose:
                passed = "order," if self.wrapper["parameters"] else ""
                (folder / "exposed.c").write_text(EXPOSED.replace("ORDER", passed))
            skipped = "p.c" if expose else ""
            sources = [path for path in folder.glob("*.c") if path.name != skipped]
            command = ["gcc", "-shared", "-fPIC", f"-DATOMC_LIMB_BITS={limb}"]
            subprocess.run([*command, *sources, "-o", folder / "p.so"], check=True)
            self.library = ctypes.CDLL(str(folder / "p.so"))

    def macro(self, name: str) -> int:
        return int(self.header.split(f"#define P_{name} ")[1].split()[0].strip("()"))

    def call(self, *inputs: Any) -> tuple[int, int]:
        """The status and the result."""
        result = ctypes.create_string_buffer(self.macro("BYTES"))
        return self.library.p(result, *inputs), int.from_bytes(result.raw, "big")

    def exponents(self, d: int, order: bytes = b"", generator: Any = seeded) -> tuple[int, list[int]]:
        """The status, and what each call is passed."""
        lengths = [(call["exponent_bits"] + 7) // 8 for call in self.wrapper["calls"]]
        out = ctypes.create_string_buffer(sum(lengths))
        exponent = to_bytes(d, self.macro("EXPONENT_BITS"))
        status = self.library.exponents(out, exponent, order, generator)
        starts = [sum(lengths[:at]) for at in range(len(lengths))]
        parts = [out.raw[start : start + length] for start, length in zip(starts, lengths, strict=True)]
        return status, [int.from_bytes(part, "big") for part in parts]
