atomc_library(eval USES ir smt)
