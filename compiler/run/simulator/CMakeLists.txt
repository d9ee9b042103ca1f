# What a program needs to talk to a simulator. It links none.
add_library(atomc_simulator_client STATIC client.cpp protocol.cpp)
target_link_libraries(atomc_simulator_client PUBLIC atomc_support)

# What the simulator executables share.
add_library(atomc_simulator_server STATIC monitor.cpp perform.cpp server.cpp)
target_link_libraries(atomc_simulator_server PUBLIC atomc_simulator_client atomc_machine)

add_subdirectory(emulator)
