#!/bin/sh
# firmware.sh PREFIX BOARD BITS: in the current folder, builds the installed example with new keys.
# Holds its results against OpenSSL and audits it, and then plants a fault and a leak.
set -eu
prefix=$1 board=$2
example=$prefix/share/doc/atomc/docs/examples/firmware
mkdir "$board"
cd "$board"
cp -r "$example" source
openssl genpkey -quiet -algorithm RSA -pkeyopt "rsa_keygen_bits:$3" -out rsa.pem
for name in ec peer; do
  openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out $name.pem
done
toolchain=
[ "$board" = host ] || toolchain=$PWD/source/boards/$board.cmake
cmake -S source -B build -G Ninja -DCMAKE_PREFIX_PATH="$prefix" \
  -DRSA_KEY=rsa.pem -DEC_KEY=ec.pem -DPEER_KEY=peer.pem \
  ${toolchain:+--toolchain "$toolchain"} -DCMAKE_BUILD_TYPE=MinSizeRel >&2

boot() {
  cmake --build build --parallel 1 >&2
  case $board in
  host) build/firmware ;;
  cortex-m4) timeout 300 qemu-system-arm -M mps2-an386 -nographic -semihosting -kernel build/firmware ;;
  avr) timeout 300 simavr -m atmega2560 -f 16000000 build/firmware ;;
  esac </dev/null 2>&1 | sed 's/.\[[0-9]*m//g' | tr -d . >printed
}

under() {
  awk -v title="$1:" '/:$/ { on = $0 == title } on && /^[0-9a-f]+$/ { printf "%s", $0 }' printed
}

hex() {
  od -An -v -tx1 | tr -d ' \n'
}

# der FILE LINE...: writes the structure that these lines of OpenSSL's notation describe.
der() {
  file=$1
  shift
  printf '%s\n' asn1=SEQUENCE:top '[top]' "$@" >structure
  openssl asn1parse -genconf structure -noout -out "$file"
}

plant() {
  sed "/^  return rsa_private(/i $1" "$example/device.c" >source/device.c
}

boot
expected=$(openssl dgst -sha256 -sign rsa.pem source/message.txt | hex)
[ "$(under rsa)" = "$expected" ]
der signature "r=INTEGER:0x$(under ecdsa | cut -c-64)" "s=INTEGER:0x$(under ecdsa | cut -c65-)"
openssl dgst -sha256 -prverify ec.pem -signature signature source/message.txt
der point kind=SEQUENCE:kind "point=FORMAT:HEX,BITSTRING:04$(under point)" \
  '[kind]' type=OID:id-ecPublicKey curve=OID:prime256v1
[ "$(under shared)" = "$(openssl pkeyutl -derive -inkey peer.pem -peerform DER -peerkey point | hex)" ]
echo "the results are OpenSSL's"
cmake --build build --target audit

plant 'rsa_secret_key damaged = *key; damaged.dp[5] ^= 0x10; key = &damaged;'
boot
[ "$(under 'rsa withheld')" = "$(echo "$expected" | sed 's/./0/g')" ]
echo "the fault is withheld"

plant 'if (key->p[1] < key->q[1]) rsa_private_wipe(message, 1);'
if cmake --build build --target audit 2>&1; then
  exit 1
fi
