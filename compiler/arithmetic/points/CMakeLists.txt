atomc_library(points USES formulas arithmetic)
