find_package(OpenSSL REQUIRED COMPONENTS Crypto)
atomc_gtest(formulas algebra.cpp brute_force.cpp curve_arithmetic.cpp curve_files.cpp exceptions.cpp mutants.cpp
            relations.cpp USES atomc_sema atomc_formulas OpenSSL::Crypto)
target_compile_definitions(formulas PRIVATE ATOMC_SOURCE_ROOT="${PROJECT_SOURCE_DIR}")
