atomc_library(run USES emit simulator_client)
add_subdirectory(simulator)
