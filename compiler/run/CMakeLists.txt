atomc_library(run USES emit machine simulator_client)
add_subdirectory(simulator)
