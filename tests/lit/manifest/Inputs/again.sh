#!/bin/sh
# again.sh NAME ARGUMENT...: compiles to the folder NAME, and verifies its manifest.
name=$1
shift
atomc compile "$@" --name "$name" -o "$name" && atomc verify --manifest "$name/$name.json"
