atomc_library(curves USES formulas target)
