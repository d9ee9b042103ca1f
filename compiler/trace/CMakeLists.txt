atomc_library(trace USES run eval PRIVATE atomc_simulator_server)
