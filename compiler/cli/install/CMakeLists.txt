# The CMake package, the manual, and the Debian package. Each program and library folder installs
# its own files.
include(CMakePackageConfigHelpers)

# The package holds only a program, so a build for any chip may use it.
set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/atomc)
write_basic_package_version_file(atomcConfigVersion.cmake COMPATIBILITY SameMajorVersion
                                 ARCH_INDEPENDENT)
install(EXPORT atomcTargets NAMESPACE atomc:: DESTINATION ${package_folder})
install(FILES atomcConfig.cmake atomcSchedule.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/atomcConfigVersion.cmake DESTINATION ${package_folder})

# A project that builds atomc as a part of itself gets the same function.
include(atomcSchedule.cmake)

set(doc_folder ${CMAKE_INSTALL_DATADIR}/doc/atomc)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION ${doc_folder})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${doc_folder}
        PATTERN "build*" EXCLUDE PATTERN "*.pem" EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/grammar/textmate
        DESTINATION ${CMAKE_INSTALL_DATADIR}/atomc)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/runtime DESTINATION ${CMAKE_INSTALL_DATADIR}/atomc
        PATTERN CMakeLists.txt EXCLUDE PATTERN backend EXCLUDE)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The atomc developers <atomc@example.invalid>" CACHE STRING
    "The Maintainer of the Debian package")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "verifier and compiler for side-channel-safe exponentiation")
set(CPACK_PACKAGE_DESCRIPTION "\
atomc proves a schedule for modular exponentiation or scalar multiplication
correct and uniform for every exponent, and compiles it to constant-flow C or
to audited assembly for AVR and Cortex-M.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# `atomc run` builds the arithmetic with a C compiler.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc | c-compiler, libc6-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "gcc-avr, avr-libc, gcc-arm-none-eabi, libnewlib-arm-none-eabi, graphviz")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, cvc5, libgmp-dev, valgrind")
include(CPack)
