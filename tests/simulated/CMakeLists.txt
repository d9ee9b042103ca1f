# Tests that run code in the simulators. Each skips a target whose simulator is not built.
atomc_gtest(simulated_test address_traces.cpp avr_kernels.cpp avr_simulator.cpp kernels.cpp
            lockstep.cpp runtime.cpp simulation.cpp
            USES atomc_kernel_cases atomc_lockstep atomc_shared_library atomc_simulator_client)
target_compile_definitions(simulated_test PRIVATE
  ATOMC_BIN="${PROJECT_BINARY_DIR}/bin" ATOMC_CLANG="${LLVM_TOOLS_BINARY_DIR}/clang")
add_dependencies(simulated_test atomc)
foreach(simulator atomc-sim-avr atomc-sim-cortex-m0 atomc-sim-cortex-m4)
  if(TARGET ${simulator})
    add_dependencies(simulated_test ${simulator})
  endif()
endforeach()

atomc_gtest(chips_test chips.cpp USES atomc_driver)
