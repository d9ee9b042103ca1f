atomc_library(eval USES algebra curves ir)
