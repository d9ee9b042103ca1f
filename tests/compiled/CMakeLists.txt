# Tests of compiled schedules against GMP and the interpreter, natively and in the simulators.
atomc_gtest(compiled_test compiled_schedules.cpp integer_schedules.cpp
            ../property/schedule_sources.cpp ${PROJECT_SOURCE_DIR}/compiler/tool/package_audit.cpp
            USES atomc_audit atomc_run atomc_sema)
target_compile_definitions(compiled_test PRIVATE ATOMC_SOURCE_ROOT="${PROJECT_SOURCE_DIR}")
set_tests_properties(compiled_test PROPERTIES
  ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin)
foreach(simulator atomc-sim-avr atomc-sim-cortex-m0 atomc-sim-cortex-m4)
  if(TARGET ${simulator})
    add_dependencies(compiled_test ${simulator})
  endif()
endforeach()
