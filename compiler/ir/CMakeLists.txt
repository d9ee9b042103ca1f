atomc_library(ir USES algebra support)
