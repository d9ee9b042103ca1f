# One library for each folder: atomc_<name>, from every .cpp in it. Headers are included by their
# path under compiler/, or under the top for those of targets/.
function(atomc_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;PRIVATE")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(TRANSFORM arg_USES PREPEND atomc_)
  add_library(atomc_${name} STATIC ${sources})
  target_include_directories(atomc_${name} PUBLIC ${PROJECT_SOURCE_DIR}/compiler ${PROJECT_SOURCE_DIR})
  target_link_libraries(atomc_${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})
endfunction()

# Each layer uses only those before it.
add_subdirectory(support)
add_subdirectory(smt)
add_subdirectory(algebra)
add_subdirectory(${PROJECT_SOURCE_DIR}/targets ${PROJECT_BINARY_DIR}/targets)
add_subdirectory(request)
add_subdirectory(curves)
add_subdirectory(arithmetic)

add_subdirectory(ir)
add_subdirectory(frontend)

add_subdirectory(eval)
add_subdirectory(automaton)
add_subdirectory(verify)
add_subdirectory(analysis)
add_subdirectory(transform)

add_subdirectory(lower)
add_subdirectory(emit)
add_subdirectory(machine)
add_subdirectory(run)
add_subdirectory(trace)
add_subdirectory(fault)

add_subdirectory(check)

add_subdirectory(driver)
add_subdirectory(cli)
