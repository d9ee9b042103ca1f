atomc_library(trace USES run eval)
