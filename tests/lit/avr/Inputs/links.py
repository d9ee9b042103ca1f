"""links.py FOLDER EXPECTED BUFFER...: builds the function `f` of an AVR folder with GCC and with
Clang, links it at several places in the flash, with and without -mrelax, and runs each image."""

import json
import subprocess
import sys
from pathlib import Path

CHIP = "-mmcu=atmega2560"
GCC = ["avr-gcc", CHIP]
CLANG = ["clang", "--target=avr", CHIP, "-ffreestanding", "-Wno-avr-rtlib-linking-quirks"]
BANK = 0x10000
# A caller with a generator, which tells whether RAMPZ and EIND have changed.
CALLER = """
#include <stddef.h>
#include <stdint.h>
#define RAMPZ (*(volatile uint8_t *)0x5b)
#define EIND (*(volatile uint8_t *)0x5c)
int f();
#define STATE ((void *)0x1234)
static int generate(void *state, uint8_t *out, size_t length) {
  if (state != STATE)
    return 1;
  while (length--)
    *out++ = 3 * length + 1;
  return 0;
}
int call(void *a, void *b, void *c, void *d) {
  RAMPZ = 3;
  int status = d ? f(a, b, c, d, FURTHER generate, STATE) : f(a, b, c, generate, STATE);
  return RAMPZ == 3 && EIND == 0 ? status : 99;
}
"""


def run(*command: object, text: str = "") -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def build(folder: Path, compiler: list[str]) -> list[Path]:
    objects = list(folder.glob("*.o"))
    for source in sorted(folder.iterdir()):
        output = Path(source.name + ".o")
        if source.suffix == ".ll":
            run("llc", "-mcpu=atmega2560", "-filetype=obj", source, "-o", output)
        elif source.suffix in (".c", ".S"):
            run(*compiler, "-Os", "-c", source, "-o", output)
        else:
            continue
        objects.append(output)
    return objects


def link(objects: list[Path], before: int, *flags: str) -> None:
    """Puts so many bytes of other data before the tables, which in turn precede the code."""
    other = f'.section .progmem.data, "a"\n.fill {before}, 1, 0xff\n'
    # Without vectors, the generator's trampoline would have the null address.
    other += '.section .vectors, "ax"\nnop\n'
    run("avr-as", CHIP, "-o", "other.o", text=other)
    run(*GCC, "-nostartfiles", *flags, "other.o", "caller.o", *objects, "-o", "image.elf")


def middle_of_largest_table() -> int:
    """Or 0, if there is none."""
    rows = [line.split() for line in run("llvm-readelf", "-s", "image.elf").splitlines()]
    tables = [(int(row[2]), int(row[1], 16)) for row in rows if "OBJECT" in row]
    size, address = max(tables, default=(0, 0))
    return address + size // 2


def main() -> None:
    folder, expected, *operands = sys.argv[1:]
    buffers = ["00" * (len(expected) // 2), *operands]
    arguments = [{"buffer": i} if i < len(buffers) else {"integer": 0} for i in range(4)]
    call = {"function": "call", "buffers": buffers, "arguments": arguments, "result_bytes": 2}
    request = json.dumps({**call, "step_limit": 20_000_000}) + "\n"
    # A wrapper's further parameters all get the exponent.
    wrapper = json.loads(Path(folder, "f.json").read_text()).get("wrapper", {})
    further = "-DFURTHER=" + "c," * len(wrapper.get("parameters", []))
    run(*GCC, "-Os", further, "-c", "-xc", "-", "-o", "caller.o", text=CALLER)
    for compiler in (GCC, CLANG):
        objects = build(Path(folder), compiler)
        link(objects, 2)
        across = BANK + 2 - middle_of_largest_table()
        for before, flags in ((across, []), (2, ["-mrelax"]), (2 * BANK + 5000, ["-mrelax"])):
            link(objects, before, *flags)
            reply = json.loads(run("atomc-sim-avr", "image.elf", text=request).splitlines()[-1])
            if reply.get("result") != 0 or reply["buffers"][0] != expected:
                sys.exit(f"{folder}, {compiler[0]}, behind {before} bytes, {flags}: {reply}")


main()
