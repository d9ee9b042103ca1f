#!/bin/sh
# install.sh BUILD PREFIX: installs somewhere else and moves the result, so that no path can stick.
set -e
cmake --install "$1" --prefix "$2.first" >/dev/null
mv "$2.first" "$2"
