cmake_minimum_required(VERSION 3.25)
project(atomc VERSION 0.3.0 LANGUAGES C CXX ASM)

if(CMAKE_CROSSCOMPILING AND NOT PROJECT_IS_TOP_LEVEL)
  message(FATAL_ERROR "atomc runs on the build machine, so a cross build cannot compile it. "
                      "Install it, and use find_package(atomc).")
endif()

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
elseif(NOT CMAKE_BUILD_TYPE)
  # The build type is the enclosing project's, and proofs are slow without optimization.
  add_compile_options(-O2)
endif()
# Assertions stay on: a verifier should stop, not go on from a broken invariant.
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

option(ATOMC_WERROR "Treat warnings as errors" ${PROJECT_IS_TOP_LEVEL})
add_compile_options(
  "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wno-missing-field-initializers>"
  "$<$<AND:$<COMPILE_LANGUAGE:C,CXX>,$<BOOL:${ATOMC_WERROR}>>:-Werror>"
  # GCC 12 reports overlaps in std::string concatenation that do not exist (GCC bug 105329).
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>")

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
find_package(LLVM 19.1 CONFIG REQUIRED)
pkg_check_modules(GMP REQUIRED IMPORTED_TARGET gmpxx gmp)

# An installed atomc must find an LLVM that is outside the system's folders. Debian's own folder has
# only a link, behind which dpkg-shlibdeps would miss the library's package.
get_target_property(llvm_library LLVM LOCATION)
file(REAL_PATH ${llvm_library} llvm_library)
cmake_path(GET llvm_library PARENT_PATH llvm_folder)
if(NOT llvm_folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
  list(APPEND CMAKE_INSTALL_RPATH ${llvm_folder})
endif()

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

if(PROJECT_IS_TOP_LEVEL)
  include(CTest)
  if(BUILD_TESTING)
    add_subdirectory(tests)
  endif()
endif()

# Parsing the headers of LLVM, GMP and the standard library is most of the work on each file. This
# makes the C++ files of a folder one unit, for the compiler and for clang-tidy.
option(ATOMC_UNITY "Compile each folder as one unit: a quick full build, and slow small ones" ON)
function(unite_folders directory)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${directory} NORMALIZE)
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
      string(MAKE_C_IDENTIFIER ${folder} group)
      set_property(SOURCE ${source} TARGET_DIRECTORY ${target} PROPERTY UNITY_GROUP ${group})
    endforeach()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  endforeach()
  get_directory_property(children DIRECTORY ${directory} SUBDIRECTORIES)
  list(FILTER children EXCLUDE REGEX "/grammar$")
  foreach(child IN LISTS children)
    unite_folders(${child})
  endforeach()
endfunction()
if(ATOMC_UNITY)
  unite_folders(${PROJECT_SOURCE_DIR})
endif()
