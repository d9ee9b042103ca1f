#!/bin/sh
# fetching.sh ROOT BUILD: in the current folder, makes a git repository of the sources in ROOT, and
# configures a project that fetches atomc from its URL. BUILD lends the parser generator.
set -eu
mkdir origin project
for part in CMakeLists.txt README.md compiler docs grammar runtime schedules targets; do
  cp -r "$1/$part" origin
done
git init -q -b main origin
git -C origin add .
git -C origin -c user.name=test -c user.email=test@example.invalid commit -q -m Import

cat >project/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.25)
project(user C)
include(FetchContent)
FetchContent_Declare(atomc GIT_REPOSITORY "file://$PWD/origin" GIT_TAG main)
FetchContent_MakeAvailable(atomc)
atomc_add_schedule(power FILE montgomery_ladder BITS 64)
END
jar=$(sed -n 's/^ATOMC_ANTLR_JAR:FILEPATH=//p' "$2/CMakeCache.txt")
cmake -S project -B build -G Ninja -DATOMC_ANTLR_JAR="${jar:-$2/grammar/antlr4-4.9-complete.jar}"
