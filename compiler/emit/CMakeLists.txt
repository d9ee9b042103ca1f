atomc_library(emit USES lower analysis verify eval points)
