atomc_library(formulas USES curves smt)
