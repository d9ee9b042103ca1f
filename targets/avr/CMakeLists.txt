target_sources(atomc_target PRIVATE description.cpp)
add_subdirectory(simulator)
