pkg_check_modules(FPLLL REQUIRED fplll)
atomc_library(amns USES arithmetic PRIVATE ${FPLLL_LINK_LIBRARIES})
target_include_directories(atomc_amns SYSTEM PRIVATE ${FPLLL_INCLUDE_DIRS})
# fplll's headers put many short names in scope.
set_property(SOURCE lattice.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
