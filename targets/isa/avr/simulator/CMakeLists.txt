find_path(SIMAVR_INCLUDE_DIR sim_avr.h PATH_SUFFIXES simavr)
find_library(SIMAVR_LIBRARY simavr)
if(NOT SIMAVR_INCLUDE_DIR OR NOT SIMAVR_LIBRARY)
  message(STATUS "libsimavr-dev is missing: atomc will compile for AVR, but not simulate it")
  return()
endif()

add_library(atomc_avr_machine STATIC machine.cpp)
target_include_directories(atomc_avr_machine SYSTEM PRIVATE ${SIMAVR_INCLUDE_DIR})
target_link_libraries(atomc_avr_machine PUBLIC atomc_simulator_server PRIVATE ${SIMAVR_LIBRARY})

add_executable(atomc-sim-avr main.cpp)
target_link_libraries(atomc-sim-avr PRIVATE atomc_avr_machine)
install(TARGETS atomc-sim-avr)
