# The fields under the curves, natively and in each simulator that is built. The benchmarks share
# the library.
add_library(atomc_field_builds STATIC field_build.cpp ../simulated/simulation.cpp)
target_link_libraries(atomc_field_builds
  PUBLIC atomc_kernel_cases atomc_shared_library atomc_simulator_client)
target_compile_definitions(atomc_field_builds PUBLIC
  ATOMC_BIN="${PROJECT_BINARY_DIR}/bin" ATOMC_CLANG="${LLVM_TOOLS_BINARY_DIR}/clang")

atomc_gtest(fields_test binary_fields.cpp fixed_moduli.cpp USES atomc_field_builds)
foreach(simulator atomc-sim-avr atomc-sim-cortex-m0 atomc-sim-cortex-m4)
  if(TARGET ${simulator})
    add_dependencies(atomc_field_builds ${simulator})
  endif()
endforeach()
