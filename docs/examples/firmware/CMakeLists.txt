cmake_minimum_required(VERSION 3.20)
project(firmware LANGUAGES C)
find_package(atomc 0.3 REQUIRED)

# A toolchain file in boards/ sets this.
set(BOARD host CACHE STRING "host, cortex-m4 or avr")
set(RSA_KEY rsa.pem CACHE FILEPATH "A private RSA key")
set(EC_KEY ec.pem CACHE FILEPATH "A private key on P-256, to sign with")
set(PEER_KEY peer.pem CACHE FILEPATH "The key on P-256 whose public point the other side sends")
set(MESSAGE ${PROJECT_SOURCE_DIR}/message.txt CACHE FILEPATH "The file to sign")

# Writes inputs.h, and sets RSA_BITS.
include(inputs.cmake)

add_library(device STATIC device.c)
target_include_directories(device PUBLIC ${PROJECT_BINARY_DIR})
target_compile_definitions(device PUBLIC RSA_BITS=${RSA_BITS})
# A longer key fits the ATmega2560's 8 KB of RAM only with a small table and the compact kernels.
if(BOARD STREQUAL avr AND RSA_BITS GREATER 1024)
  set(rsa_options OPTIONS -D W=2 --optimize size)
endif()
atomc_add_schedule(device FILE rsa_private BITS ${RSA_BITS} TARGET ${BOARD} ${rsa_options})
foreach(operation ec_public_key ecdh ecdsa_sign)
  atomc_add_schedule(device FILE ${operation} CURVE p256 TARGET ${BOARD})
endforeach()

add_executable(firmware main.c boards/${BOARD}.c boards/${BOARD}_random.c)
target_link_libraries(firmware PRIVATE device)

if(BOARD STREQUAL host)
  # Memcheck reads no later DWARF.
  target_compile_options(device PUBLIC -gdwarf-4)
  add_executable(under_memcheck EXCLUDE_FROM_ALL under_memcheck.c boards/host_random.c)
  target_link_libraries(under_memcheck PRIVATE device)
  target_link_options(under_memcheck PRIVATE LINKER:--wrap=ec_public_key,--wrap=ecdh)
  add_custom_target(audit valgrind --quiet --error-exitcode=1
                    --suppressions=${PROJECT_SOURCE_DIR}/declared.supp $<TARGET_FILE:under_memcheck>
                    VERBATIM)
else()
  set(audit atomc::atomc audit $<TARGET_FILE:firmware> --function)
  add_custom_target(audit VERBATIM
    COMMAND ${audit} sign_rsa --args "signature=public[],digest=secret[32],key=secret[],public=public[]"
    COMMAND ${audit} exchange --args "point=public[64],shared=public[32],peer=public[64],key=secret[32]"
    COMMAND ${audit} sign_p256 --args "signature=public[64],digest=secret[32],key=secret[32]")
endif()
