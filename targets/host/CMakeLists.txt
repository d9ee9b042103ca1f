target_sources(atomc_target PRIVATE
  assembly.cpp description.cpp linear.cpp moves.cpp products.cpp rows.cpp system.cpp)
