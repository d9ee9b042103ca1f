atomc_library(check USES curves machine lower curves simulator_client)

# Each folder is a domain of values for the instruction rules.
file(GLOB domains CONFIGURE_DEPENDS */*.cpp correct/*/*.cpp)
target_sources(atomc_check PRIVATE ${domains})
