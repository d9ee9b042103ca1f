atomc_library(lockstep USES machine simulator_client)
