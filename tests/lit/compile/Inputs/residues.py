"""residues.py FOLDER TARGET OPTION...: compares what --functions adds with Python's integers."""

import ctypes
import json
import random
import subprocess
import sys
from pathlib import Path

folder, target, options = Path(sys.argv[1]), sys.argv[2], sys.argv[3:]
CHIPS = {
    "avr": ["avr-gcc", "-mmcu=atmega2560"],
    "cortex-m0": ["arm-none-eabi-gcc", "-mcpu=cortex-m0", "-mthumb"],
    "cortex-m4": ["arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mthumb"],
}
ARM_LAYOUT = "-Wl,--nmagic,-Ttext=0x100,-Tdata=0x20000000,--entry=0x101"


def run(*command):
    subprocess.run(command, check=True)


run(
    *("atomc", "compile", "montgomery_ladder", "--exponent-bits", "8", "--name", "r", "-o", folder),
    *("--target", target, "--functions", "reduce,add,sub,mul,release", *options),
)
manifest = json.loads((folder / "r.json").read_text())
size = manifest["interface"]["bytes"]
if (folder / "r.ll").exists():
    run("llc", "-relocation-model=pic", "-filetype=obj", folder / "r.ll", "-o", folder / "r.o")
sources = [path for path in folder.iterdir() if path.suffix in (".c", ".S", ".o")]
image = folder / "image"

if target in CHIPS:
    layout = [] if target == "avr" else [ARM_LAYOUT]
    run(*CHIPS[target], "-Os", "-nostartfiles", *layout, *sources, "-o", image)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    simulator = subprocess.Popen([f"atomc-sim-{target}", image], **pipes)
    simulator.stdout.readline()
else:
    strict = ["-std=c99", "-Wall", "-Wextra", "-Werror"]
    run("gcc", *strict, "-O1", "-shared", "-fPIC", *sources, "-lgmp", "-o", image)
    library = ctypes.CDLL(str(image.resolve()))


def call(function, *arguments):
    """An argument is a bytearray, which the call may change, or a length."""
    if target not in CHIPS:
        return getattr(library, function)(
            *(
                ctypes.c_size_t(a) if isinstance(a, int) else (ctypes.c_char * len(a)).from_buffer(a)
                for a in arguments
            )
        )
    buffers = {id(a): a for a in arguments if not isinstance(a, int)}
    request = {
        "function": function,
        "buffers": [buffer.hex() for buffer in buffers.values()],
        "arguments": [
            {"integer": a} if isinstance(a, int) else {"buffer": list(buffers).index(id(a))}
            for a in arguments
        ],
        "result_bytes": 2,
    }
    print(json.dumps(request), file=simulator.stdin)
    reply = json.loads(simulator.stdout.readline())
    assert reply["stack_bytes"] <= manifest["interface"]["stack_bytes"], reply
    for buffer, text in zip(buffers.values(), reply["buffers"]):
        buffer[:] = bytes.fromhex(text)
    return ctypes.c_int16(reply["result"]).value


def encode(number, length=size):
    return bytearray(number.to_bytes(length, "big"))


def expect(name, numbers, value, status=0):
    for overlapped in [None, *range(len(numbers))]:
        operands = [encode(number) for number in numbers]
        result = encode(top) if overlapped is None else operands[overlapped]
        found = call(f"r_{name}", *context, result, *operands)
        assert (found, result) == (status, encode(value)), (name, modulus, numbers, found, result)


draw = random.Random(1)
top = 256**size - 1
fixed = manifest["options"]["modulus"]
context = [] if fixed else [bytearray(manifest["interface"]["context_bytes"])]
for modulus in [int(fixed, 16)] if fixed else [1, 3, top, draw.randrange(top) | 1]:
    assert fixed or call("r_init", *context, encode(modulus)) == 0
    for length in [0, 1, size, size + 1, 2 * size, 5 * size + 3]:
        for value in [256**length - 1, draw.randrange(256**length)]:
            result = encode(top)
            assert call("r_reduce", *context, result, encode(value, length) + b"!", length) == 0
            assert result == encode(value % modulus), (modulus, length, value)
    for a, b in [(0, top), (top, top), (modulus - 1, 1), (draw.randrange(top), draw.randrange(top))]:
        expect("add", [a, b], (a + b) % modulus)
        expect("sub", [a, b], (a - b) % modulus)
        expect("mul", [a, b], a * b % modulus)
        expect("release", [a, b, b % modulus], a % modulus)
        if modulus > 1:
            expect("release", [a, b, b ^ 1], 0, -4)

if not fixed:
    assert call("r_init", *context, encode(10)) == -1
    expect("mul", [3, 3], 0, -1)
    assert call("r_init", *context, encode(11)) == 0
    call("r_wipe", *context)
    expect("add", [3, 3], 0, -1)
    expect("release", [3, 4, 5], 0, -1)
