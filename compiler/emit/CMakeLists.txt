atomc_library(emit USES lower verify eval curves)
