"""boot.py DIR BOARD BITS FLAG...: boots the compiled function `power` in QEMU, against pow().

firmware.c and board.ld lie beside DIR.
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

image = f"{folder}.elf"
subprocess.run(
    ["arm-none-eabi-gcc", "-mthumb", "-Os", "-nostartfiles", "-Wl,--fatal-warnings", *flags]
    + [f"-D{name}={','.join(map(str, n.to_bytes(size, 'big')))}" for name, n in numbers.items()]
    + ["-T", inputs / "board.ld", inputs / "firmware.c", *Path(folder).glob("*.[cSo]")]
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
