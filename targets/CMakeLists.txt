add_subdirectory(simulator)

add_subdirectory(avr)
add_subdirectory(host)
add_subdirectory(portable)
