# Embeds every FAMILY/NAME.sched in atomc, under NAME.
file(GLOB files CONFIGURE_DEPENDS */*.sched)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})

set(names)
set(entries)
foreach(path IN LISTS files)
  get_filename_component(name ${path} NAME_WLE)
  if(name IN_LIST names OR NOT name MATCHES "^[A-Za-z_][A-Za-z_0-9]*$")
    message(FATAL_ERROR "${path}: a library schedule needs an identifier of its own as its name")
  endif()
  list(APPEND names ${name})
  get_filename_component(family ${path} DIRECTORY)
  get_filename_component(family ${family} NAME)
  file(READ ${path} text HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" text "${text}")
  string(APPEND entries "      {\"${name}\", \"${family}\", \"${text}\"},\n")
endforeach()
configure_file(library.cpp.in library.cpp @ONLY)

add_library(atomc_schedules STATIC ${CMAKE_CURRENT_BINARY_DIR}/library.cpp)
target_include_directories(atomc_schedules PUBLIC ${PROJECT_SOURCE_DIR}/compiler)

install(DIRECTORY ./ DESTINATION ${CMAKE_INSTALL_DATADIR}/atomc/schedules
        FILES_MATCHING PATTERN *.sched)
