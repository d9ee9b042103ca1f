add_subdirectory(simulator)

add_subdirectory(avr)
add_subdirectory(cortex-m)
add_subdirectory(host)
add_subdirectory(portable)
