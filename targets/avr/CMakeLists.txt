file(GLOB kernel_sources CONFIGURE_DEPENDS kernels/*.cpp)
target_sources(atomc_target PRIVATE description.cpp relaxation.cpp stack_wipe.cpp ${kernel_sources})
add_subdirectory(simulator)
