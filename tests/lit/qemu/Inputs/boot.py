"""boot.py DIR BOARD BITS FLAG...: boots the compiled function `power` in QEMU, against pow().

firmware.c and board.ld lie beside DIR. With the flag --clang, Clang compiles DIR.
"""

import random
import subprocess
import sys
from pathlib import Path

folder, board, bits, *flags = sys.argv[1:]
size = (int(bits) + 7) // 8
inputs = Path(folder).parent
draw = random.Random(1).getrandbits
numbers = {name: draw(int(bits)) | 1 for name in ("BASE", "EXPONENT", "MODULUS")}

files = list(Path(folder).glob("*.[cSo]"))
if "--clang" in flags:
    flags.remove("--clang")
    for source in files:
        subprocess.run(
            ["clang-19", "--target=arm-none-eabi", "-ffreestanding", "-fshort-enums", "-Os", *flags]
            + ["-Werror", "-c", source, "-o", f"{source}.obj"],
            check=True,
        )
    files = [Path(f"{source}.obj") for source in files]
    # Only Clang's objects have a note on the stack.
    flags.append("-Wl,-z,noexecstack")

# The Cortex-M33's board starts in the secure state, from an alias of its memory.
flags.append(f"-Wl,--defsym=flash_start={0x10000000 if board == 'mps2-an505' else 0}")
image = f"{folder}.elf"
subprocess.run(
    ["arm-none-eabi-gcc", "-mthumb", "-Os", "-nostartfiles", "-Wl,--fatal-warnings", *flags]
    + [f"-D{name}={','.join(map(str, n.to_bytes(size, 'big')))}" for name, n in numbers.items()]
    + ["-T", inputs / "board.ld", inputs / "firmware.c", *files]
    + ["-o", image],
    check=True,
)
# With -icount, the timer counts instructions and not the host's time.
qemu = subprocess.run(
    ["qemu-system-arm", "-M", board, "-display", "none", "-serial", "none", "-monitor", "none"]
    + ["-nic", "none", "-semihosting", "-icount", "shift=2", "-kernel", image],
    capture_output=True,
    text=True,
    timeout=120,
    check=False,
)
expected = f"{pow(*numbers.values()):0{2 * size}x}"
if qemu.returncode != 0 or expected not in qemu.stderr.split():
    sys.exit(f"expected {expected}, but QEMU printed:\n{qemu.stderr}")
