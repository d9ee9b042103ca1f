target_sources(atomc_target PRIVATE assembler.cpp binary_field.cpp build_rules.cpp description.cpp
               kernels.cpp moves.cpp multiply_blocks.cpp multiply_compact.cpp multiply_halves.cpp
               sparse_m0.cpp sparse_m4.cpp stack_wipe.cpp straight_line.cpp sums.cpp writer.cpp)
# The three multipliers use the same names for their like parts.
set_source_files_properties(multiply_compact.cpp multiply_halves.cpp TARGET_DIRECTORY atomc_target
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_subdirectory(simulator)
