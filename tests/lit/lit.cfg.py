# ruff: noqa: F821
# lit defines `config` before it runs this file.
import os
import platform

import lit.formats

config.name = "atomc"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".sched", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.build_root, "tests", "lit")

config.environment["PATH"] = os.pathsep.join(
    [
        os.path.join(config.build_root, "bin"),
        os.path.join(config.build_root, "tests", "bin"),
        config.llvm_tools,
        os.environ["PATH"],
    ]
)
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"

inputs = os.path.join(config.test_source_root, "Inputs")
config.substitutions += [
    ("%{build}", config.build_root),
    ("%{exits}", os.path.join(inputs, "exits")),
    ("%{inputs}", inputs),
    ("%{python}", config.python),
    ("%{root}", config.source_root),
]

config.available_features.add(platform.machine())

# `REQUIRES: long` marks a slow sweep, and `REQUIRES: vectors` a test of the public vectors.
if os.environ.get("ATOMC_LONG_TESTS"):
    config.available_features.add("long")
vectors = os.environ.get("ATOMC_VECTORS", "")
if os.path.isdir(vectors):
    config.available_features.add("vectors")
    config.substitutions.append(("%{vectors}", os.path.abspath(vectors)))

# `./dev test` puts the source of Mbed TLS there.
mbedtls = os.path.join(config.build_root, "mbedtls")
if os.path.isdir(mbedtls):
    config.available_features.add("mbedtls")
    config.substitutions.append(("%{mbedtls}", mbedtls))
