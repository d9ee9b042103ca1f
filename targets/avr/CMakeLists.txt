target_sources(atomc_target PRIVATE description.cpp stack_wipe.cpp)
add_subdirectory(simulator)
