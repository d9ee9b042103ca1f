file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(atomc ${sources})
target_link_libraries(atomc PRIVATE atomc_verify)
install(TARGETS atomc)
