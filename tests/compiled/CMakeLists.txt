# Tests of compiled schedules against GMP and the interpreter, natively and in the simulators.
atomc_gtest(compiled_test compiled_schedules.cpp integer_schedules.cpp
            USES atomc_schedule_sources atomc_driver)
set_tests_properties(compiled_test PROPERTIES
  ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin)
foreach(simulator atomc-sim-avr atomc-sim-cortex-m0 atomc-sim-cortex-m4)
  if(TARGET ${simulator})
    add_dependencies(compiled_test ${simulator})
  endif()
endforeach()
