atomc_library(lower USES eval ir arithmetic)
