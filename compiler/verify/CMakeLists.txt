atomc_library(verify USES eval)
