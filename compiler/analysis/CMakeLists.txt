atomc_library(analysis USES verify points)
