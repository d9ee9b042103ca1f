atomc_library(lower USES ir target)
