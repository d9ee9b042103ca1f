atomc_library(verify USES ir)
