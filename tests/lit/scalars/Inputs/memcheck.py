"""memcheck.py FOLDER COMPILERS LEVELS SPEC...: runs compiled schedules under memcheck, with the
point and the scalar undefined. Each SPEC is a schedule and its options, separated by commas.
"""

import subprocess
import sys
from pathlib import Path

CALL = """
  {{
    uint8_t point[{upper}_BYTES] = {{0}}, scalar[{upper}_EXPONENT_BYTES] = {{0}}, undefined = 0;
    (void)VALGRIND_MAKE_MEM_UNDEFINED(point, sizeof point);
    (void)VALGRIND_MAKE_MEM_UNDEFINED(scalar, sizeof scalar);
    {name}(point, point, scalar);
    /* The secrets must have reached the result, or there was nothing to find. */
    (void)VALGRIND_GET_VBITS(point + sizeof point - 1, &undefined, 1);
    if (!undefined)
      return 3;
  }}
"""

folder = Path(sys.argv[1])
folder.mkdir(parents=True)
names = [f"p{number}" for number in range(len(sys.argv[4:]))]
for name, spec in zip(names, sys.argv[4:]):
    command = ["atomc", "compile", *spec.split(","), "--exponent-bits", "40", "--name", name]
    subprocess.run([*command, "-o", folder], check=True)
(folder / "main.c").write_text(
    "#include <valgrind/memcheck.h>\n"
    + "".join(f'#include "{name}.h"\n' for name in names)
    + "int main(void) {"
    + "".join(CALL.format(name=name, upper=name.upper()) for name in names)
    + "  return 0;\n}\n"
)
for compiler in sys.argv[2].split(","):
    for level in sys.argv[3].split(","):
        program = folder / "program"
        build = [compiler, f"-O{level}", "-gdwarf-4", *folder.glob("*.[cS]"), "-o", program]
        subprocess.run(build, check=True)
        status = subprocess.run(["valgrind", "-q", "--error-exitcode=1", program], check=False)
        print(f"{compiler} -O{level}:", f"status {status.returncode}" if status.returncode else "clean")
