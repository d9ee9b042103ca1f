# All but `main` is a library, which tests and benchmarks link too.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(atomc_cli STATIC ${sources})
target_link_libraries(atomc_cli PUBLIC atomc_driver)

add_executable(atomc main.cpp)
target_link_libraries(atomc PRIVATE atomc_cli)
add_executable(atomc::atomc ALIAS atomc)
install(TARGETS atomc EXPORT atomcTargets)

add_custom_command(TARGET atomc POST_BUILD COMMAND atomc man -o ${CMAKE_CURRENT_BINARY_DIR}/atomc.1
                   BYPRODUCTS atomc.1 VERBATIM)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/atomc.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

# `atomc list` reads these costs, and without them computes its own. Linking removes the old ones,
# in case only that target is built.
set(costs ${PROJECT_BINARY_DIR}/share/atomc/costs.json)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/atomc)
add_custom_command(TARGET atomc POST_BUILD COMMAND ${CMAKE_COMMAND} -E rm -f ${costs} VERBATIM)
add_custom_command(OUTPUT ${costs} COMMAND atomc list --save-costs ${costs} DEPENDS atomc
                   COMMENT "Computing the costs of the library" VERBATIM)
add_custom_target(atomc_costs ALL DEPENDS ${costs})
install(FILES ${costs} DESTINATION ${CMAKE_INSTALL_BINDIR}/../share/atomc OPTIONAL)

add_subdirectory(install)
