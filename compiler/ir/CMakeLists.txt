atomc_library(ir USES support)
