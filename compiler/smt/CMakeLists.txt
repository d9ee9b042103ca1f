pkg_check_modules(Z3 REQUIRED IMPORTED_TARGET z3)
atomc_library(smt USES support PRIVATE PkgConfig::Z3)
