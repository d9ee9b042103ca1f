add_subdirectory(simulator)

add_subdirectory(avr)
add_subdirectory(portable)
