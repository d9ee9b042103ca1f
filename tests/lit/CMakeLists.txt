configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

# One CTest entry for each folder, so that `ctest -j` shares the cores among them.
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(entry IN LISTS entries)
  if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${entry} AND NOT entry MATCHES "^(Inputs|__pycache__)$")
    add_test(NAME lit.${entry}
             COMMAND Python3::Interpreter ${ATOMC_LIT} -sv -j1 --show-unsupported --no-progress-bar
                     ${CMAKE_CURRENT_BINARY_DIR}/${entry})
  endif()
endforeach()

# The tests compile these themselves. This tells editors and linters how.
file(GLOB_RECURSE c_inputs CONFIGURE_DEPENDS *.c)
add_library(lit_c_inputs OBJECT EXCLUDE_FROM_ALL ${c_inputs})
