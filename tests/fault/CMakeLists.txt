atomc_gtest(fault_tests shortcuts.cpp USES atomc_driver)
set_tests_properties(fault_tests PROPERTIES
  ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin)
