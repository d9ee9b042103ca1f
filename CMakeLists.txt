cmake_minimum_required(VERSION 3.25)
project(atomc VERSION 0.1.0 LANGUAGES C CXX ASM)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# Assertions stay on: a verifier should stop, not go on from a broken invariant.
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

option(ATOMC_WERROR "Treat warnings as errors" ON)
add_compile_options(
  "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wno-missing-field-initializers>"
  "$<$<AND:$<COMPILE_LANGUAGE:C,CXX>,$<BOOL:${ATOMC_WERROR}>>:-Werror>"
  # GCC 12 reports overlaps in std::string concatenation that do not exist (GCC bug 105329).
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>")

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
find_package(LLVM 19.1 CONFIG REQUIRED)
pkg_check_modules(GMP REQUIRED IMPORTED_TARGET gmpxx gmp)

# lld links against the shared LLVM several times faster than the default linker.
find_program(ATOMC_LLD ld.lld HINTS ${LLVM_TOOLS_BINARY_DIR})
if(ATOMC_LLD)
  get_filename_component(lld_folder ${ATOMC_LLD} DIRECTORY)
  add_link_options(-B${lld_folder} -fuse-ld=lld)
endif()

add_subdirectory(grammar)
add_subdirectory(schedules)
add_subdirectory(compiler)
add_subdirectory(runtime)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
