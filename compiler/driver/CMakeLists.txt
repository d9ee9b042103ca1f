atomc_library(driver USES transform sema run check trace fault amns)
