atomc_library(algebra USES smt)
