file(GLOB_RECURSE runtime_files CONFIGURE_DEPENDS *.c *.h *.terms)
file(GLOB_RECURSE tables CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} functions.def)

# atomc carries the sources as text, by their path under this folder.
set(embedded ${PROJECT_BINARY_DIR}/generated/runtime_files.inc)
set(entries "")
foreach(path IN LISTS runtime_files)
  file(RELATIVE_PATH name ${CMAKE_CURRENT_SOURCE_DIR} ${path})
  file(READ ${path} text)
  string(APPEND entries "{\"${name}\", R\"source(${text})source\"},\n")
endforeach()
file(WRITE ${embedded}.new "${entries}")
file(COPY_FILE ${embedded}.new ${embedded} ONLY_IF_DIFFERENT)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${runtime_files})

# And the table of each folder.
list(TRANSFORM tables REPLACE "^(.*)/functions.def$" "{\"\\1\", {\n#include \"runtime/\\0\"\n}},\n")
list(JOIN tables "" tables)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/runtime_tables.inc CONTENT "${tables}")
target_include_directories(atomc_arithmetic PRIVATE ${PROJECT_BINARY_DIR}/generated)

install(DIRECTORY backend DESTINATION ${CMAKE_INSTALL_DATADIR}/atomc)

# One instance, so that editors and linters know how to compile each file. A layer's files are C only
# once the compiler has instantiated them.
list(FILTER runtime_files INCLUDE REGEX "/runtime/(include|mp|lanes|random|scalar)/.*[.][ch]$")
add_library(atomc_runtime_sample OBJECT EXCLUDE_FROM_ALL ${runtime_files})
set_target_properties(atomc_runtime_sample PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_include_directories(atomc_runtime_sample PUBLIC include mp mp/kernels)
target_compile_options(atomc_runtime_sample PUBLIC "-DATOMC_FN(name)=sample_##name")
target_compile_definitions(atomc_runtime_sample PUBLIC
  ATOMC_LIMB_BITS=32 ATOMC_LIMBS=2 ATOMC_INVERSE_LIMBS=1 ATOMC_BYTES=8 ATOMC_FEATURES=0
  ATOMC_WIPE_BYTES=1024 ATOMC_FIXED_LIMBS=1,0,0,0,0xffffffff)
