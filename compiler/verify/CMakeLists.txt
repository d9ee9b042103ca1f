atomc_library(verify USES automaton formulas smt)
file(GLOB further_sources CONFIGURE_DEPENDS bounded/*.cpp operations/*.cpp points/*.cpp)
target_sources(atomc_verify PRIVATE ${further_sources})
