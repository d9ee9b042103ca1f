"""Runs compiled schedules under memcheck, with the base, the exponent and the modulus undefined.

Each SPEC is a schedule and options for 'atomc compile', separated by commas. They are linked into
one program for each compiler and level. The only report that is allowed is the branch inside
NAME_declassify. Prints 'clean' or memcheck's reports, for each program.
"""

import argparse
import subprocess
from pathlib import Path

SUPPRESSION = "{\n  declared\n  Memcheck:Cond\n  fun:*_declassify\n}\n"

CALL = """
  {{
    uint8_t in[3][{upper}_BYTES], result[{upper}_BYTES];
    for (size_t i = 0; i < sizeof in; i++)
      in[i / sizeof in[0]][i % sizeof in[0]] = (uint8_t)(i * 0x68 | 0x81);
    (void)VALGRIND_MAKE_MEM_UNDEFINED(in, sizeof in);
    {name}(result, in[0], in[1], in[2]);
    /* The secrets must have reached the result, or there was nothing to find. */
    (void)VALGRIND_GET_VBITS(result, in[0], sizeof result);
    if (!in[0][sizeof result - 1])
      return 3;
  }}
"""

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("specs", nargs="+", metavar="SPEC")
parser.add_argument("--compilers", default="gcc,clang")
parser.add_argument("--levels", default="0,2,3,s")
parser.add_argument("--share-runtime", action="store_true", help="build the arithmetic only once")
options = parser.parse_args()


def run(*command):
    subprocess.run(command, check=True, cwd=options.folder)


def files(pattern):
    return sorted(path.name for path in options.folder.glob(pattern))


options.folder.mkdir(parents=True)
names = [f"p{number}" for number in range(len(options.specs))]
for name, spec in zip(names, options.specs):
    sizes = ["--bits", "136", "--exponent-bits", "136"]
    run("atomc", "compile", *spec.split(","), *sizes, "--name", name, "-o", ".")
(options.folder / "declared.supp").write_text(SUPPRESSION)
(options.folder / "main.c").write_text(
    "#include <valgrind/memcheck.h>\n"
    + "".join(f'#include "{name}.h"\n' for name in names)
    + "int main(void) {"
    + "".join(CALL.format(name=name, upper=name.upper()) for name in names)
    + "  return 0;\n}\n"
)

shared = ["main.c", *files("*.S"), *(files("*_rt.c") if options.share_runtime else [])]
run("gcc", "-O1", "-gdwarf-4", "-r", "-nostdlib", *shared, "-o", "shared.o")
sources = [file for file in files("*.c") if file not in shared]
for compiler in options.compilers.split(","):
    for level in options.levels.split(","):
        run(compiler, f"-O{level}", "-gdwarf-4", *sources, "shared.o", "-o", "program")
        checked = subprocess.run(
            ["valgrind", "-q", "--error-exitcode=1", "--suppressions=declared.supp", "./program"],
            cwd=options.folder,
            capture_output=True,
            text=True,
            check=False,
        )
        clean = checked.returncode == 0
        print(f"{compiler} -O{level}:", "clean" if clean else f"status {checked.returncode}")
        print(checked.stderr, end="")
