atomc_library(verify USES automaton formulas smt)
file(GLOB point_sources CONFIGURE_DEPENDS points/*.cpp)
target_sources(atomc_verify PRIVATE ${point_sources})
