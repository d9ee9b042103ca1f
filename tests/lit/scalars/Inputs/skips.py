"""Skips instructions of a scalar multiplication, one a run, and sorts what comes out.

usage: skips.py FOLDER TARGET SCHEDULE CURVE [OPTION...]
"""

import collections
import json
import pathlib
import random
import subprocess
import sys

RUNS = 60
LINKERS = {
    "avr": ["avr-gcc", "-mmcu=atmega2560"],
    "cortex-m4": ["arm-none-eabi-gcc", "-mthumb", "-mcpu=cortex-m4", "-Wl,-N,-Ttext=0x100,-e,f"],
}

folder, target, schedule, curve, *options = sys.argv[1:]
common = [schedule, "--curve", curve, *options]
subprocess.run(["atomc", "compile", *common, "--target", target, "--name", "f", "-o", folder],
               check=True)
image = folder + "/f.elf"
sources = sorted(str(path) for path in pathlib.Path(folder).glob("*.[cS]"))
subprocess.run([*LINKERS[target], "-Os", "-nostartfiles", *sources, "-o", image], check=True)
header = pathlib.Path(folder, "f.h").read_text()
size, exponent_size = (int(header.split(f"#define F_{name} ")[1].split()[0])
                       for name in ("COORDINATE_BYTES", "EXPONENT_BYTES"))
generator = subprocess.check_output(["atomc", "run", *common, "--exponent", "1"], text=True)
base = "".join(f"{int(word, 16):0{2 * size}x}" for word in generator.split())

simulator = subprocess.Popen(["atomc-sim-" + target, image], text=True,
                             stdin=subprocess.PIPE, stdout=subprocess.PIPE)
simulator.stdout.readline()


def call(point, **fields):
    """The result takes the place of the base, so a call that writes nothing leaves a point."""
    request = {"function": "f", "buffers": [point, "00" * (exponent_size - 1) + "b5"],
               "arguments": [{"buffer": 0}, {"buffer": 0}, {"buffer": 1}], "result_bytes": 2}
    print(json.dumps(request | fields), file=simulator.stdin, flush=True)
    return json.loads(simulator.stdout.readline())


good = call(base)
assert good["result"] == 0
total = good["instructions"]
rng = random.Random(1)
seen = collections.Counter()
for run in range(RUNS):
    # Half of the faults fall in the last conversions.
    reply = call(base, skip=rng.randint(total - total // 8 if run % 2 else 1, total),
                 step_limit=2 * total)
    if "error" in reply:
        seen["crashed"] += 1
    elif reply["result"] != 0:
        seen["withheld"] += 1
    elif reply["buffers"][0] == good["buffers"][0]:
        seen["right"] += 1
    else:
        seen["on the curve" if call(reply["buffers"][0])["result"] == 0 else "off the curve"] += 1
print(*(f"{kind}: {seen[kind]}" for kind in ("off the curve", "withheld", "on the curve")), sep="\n")
