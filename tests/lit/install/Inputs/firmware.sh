#!/bin/sh
# firmware.sh PREFIX BOARD BITS: in the current folder, builds the installed example with a new key.
# Compares its signature with OpenSSL's and audits it, and then plants a fault and a leak.
set -eu
prefix=$1 board=$2
mkdir "$board"
cd "$board"
cp -r "$prefix/share/doc/atomc/docs/examples/rsa_crt" source
openssl genpkey -quiet -algorithm RSA -pkeyopt "rsa_keygen_bits:$3" -out key.pem
toolchain=
[ "$board" = host ] || toolchain=$PWD/source/boards/$board.cmake
cmake -S source -B build -G Ninja -DCMAKE_PREFIX_PATH="$prefix" -DKEY=key.pem \
  ${toolchain:+--toolchain "$toolchain"} -DCMAKE_BUILD_TYPE=MinSizeRel >&2

boot() {
  cmake --build build >&2
  case $board in
  host) build/firmware ;;
  cortex-m4) timeout 300 qemu-system-arm -M mps2-an386 -nographic -semihosting -kernel build/firmware ;;
  avr) timeout 300 simavr -m atmega2560 -f 16000000 build/firmware ;;
  esac </dev/null 2>&1 | sed 's/.\[[0-9]*m//g' | tr -d . | grep -xE 'signed|withheld|[0-9a-f]+' |
    tr -d '\n'
}

plant() {
  sed "/^  half_sub(/i $1" "$prefix/share/doc/atomc/docs/examples/rsa_crt/rsa.c" >source/rsa.c
}

expected=$(openssl dgst -sha256 -sign key.pem source/message.txt | od -An -v -tx1 | tr -d ' \n')
[ "$(boot)" = "signed$expected" ]
echo "the signature is OpenSSL's"
cmake --build build --target audit

plant 'w.h[5] ^= 0x10;'
[ "$(boot)" = "withheld$(echo "$expected" | sed 's/./0/g')" ]
echo "the fault is withheld"

plant 'if (w.h[0] < w.sq[0]) half_mul(prime, w.t, w.h, w.h);'
if cmake --build build --target audit 2>&1; then
  exit 1
fi
