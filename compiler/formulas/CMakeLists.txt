atomc_library(formulas USES arith smt)
