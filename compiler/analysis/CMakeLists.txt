atomc_library(analysis USES verify curves)
