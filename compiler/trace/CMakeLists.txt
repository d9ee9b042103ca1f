add_subdirectory(lockstep)
atomc_library(trace USES run eval lockstep)
