#!/bin/sh
# plant.sh FOLDER FILE SCRIPT PART: spoils a file in a copy of a compiled folder with sed. The audit
# must then refute a function of the curve whose name starts with PART, or leave it unproved.
set -e
rm -rf planted && cp -r "$1" planted
sed "$3" "$1/$2" > "planted/$2"
atomc audit planted --json > planted.json || true
grep -q "\"part\": *\"f_rt_curve_$4" planted.json
