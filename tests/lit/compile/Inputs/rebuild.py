"""Build tools read the depfile, in folders and of files with unusual names."""

import os
import shlex
import subprocess
import time
from pathlib import Path

SCHEDULE = """import step;
schedule f(m: group, d: secret bits[k]) -> group computes m ** d {
  reg R[2] = [1, m];
  for i in reverse 0..k { R[1 - d[i]] = R[0] * R[1]; R[d[i]] = twice(R[d[i]]); }
  return R[0];
}
"""
# The name of the schedule reaches the recipe through the environment, so only atomc escapes it.
COMPILE = 'echo >> runs && atomc compile "$SOURCE" --bits 8 --target portable --depfile f.d'


def check(folder, source, build_file, text, command):
    """Gives the imported file, whose change must be the only cause of a second run."""
    Path(folder, source).mkdir(parents=True)
    Path(folder, source, "f.sched").write_text(SCHEDULE)
    step = Path(folder, source, "step.sched")
    step.write_text("proc twice(x: group) -> group { return sqr(x); }\n")
    Path(folder, build_file).write_text(text)
    os.environ["SOURCE"] = f"{source}/f.sched"

    def runs():
        subprocess.run(command, shell=True, check=True, cwd=folder, stdout=subprocess.DEVNULL)
        return len(next(Path(folder).rglob("runs")).read_text())

    assert (runs(), runs()) == (1, 1), (folder, source)
    os.utime(step, (time.time() + 60,) * 2)
    assert runs() == 2, (folder, source)
    return step


def make(folder, source, output="power", target="power"):
    recipe = f"{COMPILE} -o {shlex.quote(output)}".replace("$", "$$")
    text = f"{target}/f.json:\n\t{recipe}\n-include f.d\n"
    return check(folder, source, "Makefile", text, f"make {shlex.quote(output + '/f.json')}")


def ninja(folder, source, options=""):
    recipe = f"{COMPILE} -o power {options}".replace("$", "$$")
    text = f"rule r\n  command = {recipe}\n  depfile = f.d\nbuild power/f.json: r\n"
    check(folder, source, "build.ninja", text, "ninja")


def cmake(folder, generator):
    text = f"""cmake_minimum_required(VERSION 3.20)
project(user NONE)
set(out ${{CMAKE_BINARY_DIR}}/power)
add_custom_command(OUTPUT ${{out}}/f.json DEPFILE ${{CMAKE_SOURCE_DIR}}/f.d
  COMMAND sh -c [[{COMPILE} --depfile-format cmake -o "$0"]] ${{out}}
  WORKING_DIRECTORY ${{CMAKE_SOURCE_DIR}} VERBATIM)
add_custom_target(f ALL DEPENDS ${{out}}/f.json)
"""
    command = f"test -d b || cmake -B b -G '{generator}'; cmake --build b"
    check(folder, "in", "CMakeLists.txt", text, command)


ODD = "a:b;c|d=e %f#$g*?[h] (i)&'é"
make("make", ODD)
make("target", "in", "a:b=c%d|e f", r"a\:b$(strip =)c\%d|e\ f")
ninja(ODD, "a:b=c %d#$e (é)")
ninja("ninja", "a:b[1]", "--depfile-format ninja")
cmake("run-12:30 a=b%2F", "Ninja")
cmake("job%2F1 [x]", "Unix Makefiles")

# A file that is no longer imported may be deleted.
imported = make(ODD + "2", "in", "./power")
imported.with_name("f.sched").write_text(
    SCHEDULE.replace("import step;", "").replace("twice", "sqr")
)
imported.unlink()
subprocess.run("make", check=True, cwd=ODD + "2")
