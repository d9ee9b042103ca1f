atomc_library(request USES support target)
