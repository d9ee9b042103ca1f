atomc_gtest(verifier mutants.cpp planted_bugs.cpp USES atomc_sema atomc_verify)
target_compile_definitions(verifier PRIVATE ATOMC_SOURCE_ROOT="${PROJECT_SOURCE_DIR}")

atomc_gtest(point_mutants point_mutants.cpp USES atomc_sema atomc_verify)
target_compile_definitions(point_mutants PRIVATE ATOMC_SOURCE_ROOT="${PROJECT_SOURCE_DIR}")
