atomc_library(sema USES arith ir PRIVATE atomc_syntax atomc_schedules)
