atomc_library(transform USES analysis sema)
