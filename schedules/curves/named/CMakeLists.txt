# Embeds every NAME.curve in atomc, under NAME.
file(GLOB files CONFIGURE_DEPENDS *.curve)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})

set(entries)
foreach(path IN LISTS files)
  get_filename_component(name ${path} NAME_WLE)
  file(READ ${path} text HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" text "${text}")
  string(APPEND entries "      {\"${name}\", \"${text}\"},\n")
endforeach()
configure_file(named_curves.cpp.in named_curves.cpp @ONLY)
target_sources(atomc_curves PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/named_curves.cpp)

install(FILES ${files} DESTINATION ${CMAKE_INSTALL_DATADIR}/atomc/curves)
