target_sources(atomc_target PRIVATE description.cpp)
