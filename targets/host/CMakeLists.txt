target_sources(atomc_target PRIVATE
  assembly.cpp binary_field.cpp description.cpp linear.cpp moves.cpp products.cpp rows.cpp sparse.cpp
  system.cpp)
