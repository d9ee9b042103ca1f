if(NOT TARGET atomc_cortex_m_machine)
  return()
endif()
atomc_gtest(cortex_m_tests kernels.cpp program.cpp simulator.cpp
            USES atomc_cortex_m_machine atomc_kernel_cases atomc_shared_library)
