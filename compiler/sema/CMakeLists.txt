atomc_library(sema USES ir PRIVATE atomc_syntax atomc_schedules)
