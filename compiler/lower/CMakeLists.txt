atomc_library(lower USES eval ir target)
