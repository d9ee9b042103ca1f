atomc_library(eval USES algebra ir)
