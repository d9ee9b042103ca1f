target_sources(atomc_target PRIVATE assembler.cpp description.cpp kernels.cpp moves.cpp
               multiply_blocks.cpp multiply_compact.cpp multiply_halves.cpp stack_wipe.cpp sums.cpp
               writer.cpp)
add_subdirectory(simulator)
