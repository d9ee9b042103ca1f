find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(atomc-bench EXCLUDE_FROM_ALL ${sources})
set_target_properties(atomc-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(atomc-bench PRIVATE atomc_driver atomc_field_builds atomc_layered_runtime
                                          atomc_shared_library OpenSSL::Crypto Threads::Threads)
target_compile_definitions(atomc-bench PRIVATE ATOMC_PROGRAM="$<TARGET_FILE:atomc>"
                                               ATOMC_C_COMPILER="${CMAKE_C_COMPILER}")
add_dependencies(atomc-bench atomc)

find_library(BEARSSL_LIBRARY bearssl)
find_path(BEARSSL_INCLUDE bearssl.h PATH_SUFFIXES bearssl)
if(BEARSSL_LIBRARY AND BEARSSL_INCLUDE)
  target_include_directories(atomc-bench SYSTEM PRIVATE ${BEARSSL_INCLUDE})
  target_link_libraries(atomc-bench PRIVATE ${BEARSSL_LIBRARY})
  set_property(SOURCE peers.cpp PROPERTY COMPILE_DEFINITIONS ATOMC_HAS_BEARSSL)
endif()

add_custom_target(bench COMMAND atomc-bench USES_TERMINAL)
foreach(chip avr cortex-m0 cortex-m4)
  if(TARGET atomc-sim-${chip})
    add_dependencies(atomc-bench atomc-sim-${chip})
  endif()
endforeach()
