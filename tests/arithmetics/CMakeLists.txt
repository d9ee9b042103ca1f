atomc_gtest(arithmetics_test amns_runtime.cpp amns_systems.cpp barrett.cpp blinded_gcd.cpp
            fresh_forms.cpp growth.cpp
            USES atomc_amns atomc_curves atomc_layered_runtime atomc_kernel_cases)
target_compile_definitions(arithmetics_test PRIVATE ATOMC_CLANG="${LLVM_TOOLS_BINARY_DIR}/clang")

# The benchmarks use this too.
add_library(atomc_layered_runtime STATIC coded_runtime.cpp layered_runtime.cpp primes.cpp)
target_link_libraries(atomc_layered_runtime PUBLIC atomc_arithmetic atomc_shared_library)

atomc_gtest(function_table_test function_table.cpp USES atomc_driver atomc_layered_runtime)
