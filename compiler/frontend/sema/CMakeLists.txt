atomc_library(sema USES curves ir PRIVATE atomc_syntax atomc_schedules)
