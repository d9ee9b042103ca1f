atomc_library(lower USES request eval ir arithmetic)
