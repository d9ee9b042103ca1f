cmake_minimum_required(VERSION 3.20)
project(under_mbedtls LANGUAGES C)
find_package(atomc 0.3 REQUIRED)

set(MBEDTLS_SOURCE "" CACHE PATH "The source of the installed Mbed TLS 2.28")
set(RSA_BITS 2048)
if(NOT EXISTS ${MBEDTLS_SOURCE}/library/ecdh.c)
  message(FATAL_ERROR "name the source of Mbed TLS 2.28 with -DMBEDTLS_SOURCE=FOLDER")
endif()

# The device's Mbed TLS: the two files that have hooks are built again, and the rest is as installed.
# It is a library of its own that exports one name, so that the stock one can be in the same program.
add_library(device SHARED endpoint.c hooks.c rsa_hook.c
            ${MBEDTLS_SOURCE}/library/ecdh.c ${MBEDTLS_SOURCE}/library/ecdsa.c)
target_compile_definitions(device PRIVATE ENDPOINT=device_endpoint RSA_BITS=${RSA_BITS}
                           MBEDTLS_USER_CONFIG_FILE="${PROJECT_SOURCE_DIR}/hooks_config.h")
target_link_libraries(device PRIVATE libmbedtls.a libmbedx509.a libmbedcrypto.a)
target_link_options(device PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/device.map
                    LINKER:--no-undefined)
foreach(operation ec_public_key ecdh ecdsa_sign ecdsa_verify)
  atomc_add_schedule(device FILE ${operation} NAME p256_${operation} CURVE p256)
endforeach()
atomc_add_schedule(device FILE x25519)
atomc_add_schedule(device FILE rsa_private BITS ${RSA_BITS})

add_executable(handshake handshake.c endpoint.c)
target_compile_definitions(handshake PRIVATE ENDPOINT=stock_endpoint)
target_link_libraries(handshake PRIVATE device mbedtls mbedx509 mbedcrypto)

# One identity of each kind, which both sides use and trust.
find_program(OPENSSL openssl REQUIRED)
set(ec_options ec -pkeyopt ec_paramgen_curve:P-256)
set(rsa_options rsa:${RSA_BITS})
foreach(kind ec rsa)
  add_custom_command(TARGET handshake POST_BUILD VERBATIM
    COMMAND ${OPENSSL} req -x509 -newkey ${${kind}_options} -nodes -subj /CN=example
            -keyout ${kind}.key -out ${kind}.crt)
endforeach()
