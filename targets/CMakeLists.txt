# The chips, and the kernel generators of their instruction sets.
file(GLOB sources CONFIGURE_DEPENDS chips/*.cpp isa/*.cpp isa/*/*.cpp isa/*/kernels/*.cpp)
add_library(atomc_target STATIC ${sources})
target_link_libraries(atomc_target PUBLIC atomc_support)
# The three multipliers use the same names for their like parts.
set_source_files_properties(isa/thumb/kernels/multiply_compact.cpp
                            isa/thumb/kernels/multiply_halves.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_subdirectory(isa/avr/simulator)
add_subdirectory(isa/thumb/simulator)
