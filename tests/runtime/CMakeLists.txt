atomc_gtest(runtime_test arithmetic.cpp build.cpp constant_flow.cpp kernels.cpp lanes.cpp
            USES atomc_kernel_cases atomc_shared_library)
target_compile_definitions(runtime_test PRIVATE
  ATOMC_CLANG="${LLVM_TOOLS_BINARY_DIR}/clang"
  ATOMC_PROBE="${CMAKE_CURRENT_SOURCE_DIR}/memcheck_probe.c")

# The test compiles the probe itself. This tells editors and linters how.
add_library(memcheck_probe OBJECT EXCLUDE_FROM_ALL memcheck_probe.c)
target_link_libraries(memcheck_probe PRIVATE atomc_runtime_sample)
