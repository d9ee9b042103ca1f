cmake_minimum_required(VERSION 3.20)
project(rsa_crt LANGUAGES C)
find_package(atomc 0.2 REQUIRED)

# A toolchain file in boards/ sets this.
set(BOARD host CACHE STRING "host, cortex-m4 or avr")
set(KEY key.pem CACHE FILEPATH "A private key from 'openssl genpkey -algorithm RSA'")
set(MESSAGE ${PROJECT_SOURCE_DIR}/message.txt CACHE FILEPATH "The file to sign")

# Writes inputs.h, and sets MODULUS_BITS, PRIME_BITS and PUBLIC_EXPONENT_BITS.
include(inputs.cmake)

add_library(rsa STATIC rsa.c)
target_include_directories(rsa PUBLIC ${PROJECT_BINARY_DIR})
atomc_add_schedule(rsa FILE fixed_window NAME half BITS ${PRIME_BITS} TARGET ${BOARD}
                   FUNCTIONS sub mul reduce)
atomc_add_schedule(rsa FILE montgomery_ladder NAME full BITS ${MODULUS_BITS} TARGET ${BOARD}
                   EXPONENT_BITS ${PUBLIC_EXPONENT_BITS} FUNCTIONS reduce mul add release)

add_executable(firmware main.c boards/${BOARD}.c)
target_link_libraries(firmware PRIVATE rsa)

if(BOARD STREQUAL host)
  # Memcheck reads no later DWARF.
  target_compile_options(rsa PUBLIC -gdwarf-4)
  add_executable(under_memcheck EXCLUDE_FROM_ALL under_memcheck.c)
  target_link_libraries(under_memcheck PRIVATE rsa)
  add_custom_target(audit valgrind --quiet --error-exitcode=1 $<TARGET_FILE:under_memcheck> VERBATIM)
else()
  add_custom_target(audit atomc::atomc audit $<TARGET_FILE:firmware> --function rsa_sign
                    --calls half,full --args "signature=public[],digest=secret[32],key=secret[]"
                    VERBATIM)
endif()
