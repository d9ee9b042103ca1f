# atomc_add_schedule(<target> FILE <schedule> BITS <n> | MODULUS <n> | CURVE <curve>
#                    [TARGET <chip>] [NAME <symbol>] [EXPONENT_BITS <k>] [EMIT c|asm|obj]
#                    [FUNCTIONS <name>...] [DEFINES <name>=<value>...] [OPTIONS <option>...])
#
# Proves and compiles a schedule at build time. The code goes into <target>, which becomes a static
# library if there is none of that name. docs/install.md describes the arguments.
cmake_policy(PUSH)
cmake_policy(VERSION 3.20...3.25)

function(atomc_add_schedule target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FILE;BITS;MODULUS;CURVE;TARGET;NAME;EXPONENT_BITS;EMIT"
                        "FUNCTIONS;DEFINES;OPTIONS")
  _atomc_check_arguments()
  if(NOT DEFINED arg_TARGET)
    set(arg_TARGET host)
  endif()
  if(NOT DEFINED arg_NAME)
    cmake_path(GET arg_FILE STEM LAST_ONLY stem)
    string(MAKE_C_IDENTIFIER "${stem}" arg_NAME)
  endif()
  if(NOT DEFINED arg_EMIT AND arg_TARGET MATCHES "^(host|portable)$")
    set(arg_EMIT c)
  elseif(NOT DEFINED arg_EMIT)
    set(arg_EMIT asm)
  endif()

  set(options)
  foreach(key BITS MODULUS CURVE TARGET NAME EXPONENT_BITS EMIT)
    if(DEFINED arg_${key})
      string(TOLOWER "--${key}" option)
      string(REPLACE _ - option "${option}")
      list(APPEND options "${option}" "${arg_${key}}")
    endif()
  endforeach()
  list(TRANSFORM arg_FUNCTIONS PREPEND --functions=)
  list(TRANSFORM arg_DEFINES PREPEND -D)

  set(base "${CMAKE_CURRENT_BINARY_DIR}/atomc-generated/${target}")
  set(stem "${base}/${arg_NAME}/${arg_NAME}")
  set(extension_c .c)
  set(extension_asm .S)
  set(extension_obj .o)
  set(sources "${stem}${extension_${arg_EMIT}}" "${stem}_rt.c")
  # The depfile has every file that atomc read. This has the one that the build may generate.
  cmake_path(ABSOLUTE_PATH arg_FILE OUTPUT_VARIABLE schedule_path)
  get_source_file_property(generated "${schedule_path}" GENERATED)
  if(NOT generated)
    set(schedule_path)
  endif()
  add_custom_command(
    OUTPUT "${stem}.json" "${stem}.h" "${stem}_rt.h" ${sources}
    # A clean removes the manifest and not all that it lists, which atomc would refuse to replace.
    COMMAND "${CMAKE_COMMAND}" -E rm -rf "${base}/${arg_NAME}"
    COMMAND atomc::atomc compile "${arg_FILE}" ${options} ${arg_FUNCTIONS} ${arg_DEFINES}
            ${arg_OPTIONS} -o "${base}/${arg_NAME}" --depfile "${base}/${arg_NAME}.d"
            --depfile-format cmake
    DEPENDS "$<TARGET_FILE:atomc::atomc>" ${schedule_path}
    DEPFILE "${base}/${arg_NAME}.d"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Proving and compiling ${arg_FILE} as ${arg_NAME}"
    VERBATIM)
  add_custom_target(${target}_${arg_NAME}_atomc DEPENDS "${stem}.json")

  _atomc_include_if_written("${base}/${arg_NAME}_helpers.c" "typedef int atomc_not_empty;\n"
                            ${arg_NAME}_declassify.c atomc_backend.c)
  if(NOT arg_TARGET STREQUAL portable)
    _atomc_include_if_written(
      "${base}/${arg_NAME}_assembly.S"
      "#ifdef __linux__\n.pushsection .note.GNU-stack,\"\",%progbits\n.popsection\n#endif\n"
      ${arg_NAME}_kernels.S)
  endif()

  if(NOT TARGET ${target})
    add_library(${target} STATIC)
  endif()
  target_sources(${target} PRIVATE ${sources})
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${base}/${arg_NAME}>")
  add_dependencies(${target} ${target}_${arg_NAME}_atomc)
  _atomc_describe_sources()
endfunction()

function(_atomc_check_arguments)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    set(problem "it does not know '${arg_UNPARSED_ARGUMENTS}'; options of atomc go after OPTIONS")
  elseif(arg_KEYWORDS_MISSING_VALUES MATCHES "FILE|BITS|MODULUS|CURVE|TARGET|NAME|EMIT")
    set(problem "${CMAKE_MATCH_0} has no value")
  elseif(NOT DEFINED arg_FILE)
    set(problem "FILE is missing: give a path, or the name of a library schedule")
  elseif(DEFINED arg_NAME AND NOT arg_NAME MATCHES "^[A-Za-z_][A-Za-z_0-9]*$")
    set(problem "NAME '${arg_NAME}' is not a C identifier")
  elseif(DEFINED arg_EMIT AND NOT arg_EMIT MATCHES "^(c|asm|obj)$")
    set(problem "EMIT is c, asm or obj, not '${arg_EMIT}'")
  elseif(CMAKE_CROSSCOMPILING AND NOT DEFINED arg_TARGET)
    set(problem "a cross build needs TARGET: avr, cortex-m0, cortex-m4 or portable")
  elseif(NOT C IN_LIST languages)
    set(problem "the generated code needs the language C: add it to project()")
  else()
    return()
  endif()
  message(FATAL_ERROR "atomc_add_schedule(${target}): ${problem}")
endfunction()

# Some files are written only for some schedules, which is not known before the build. This adds a
# source that includes whichever of them exist.
function(_atomc_include_if_written path text)
  foreach(name IN LISTS ARGN)
    string(APPEND text "#if __has_include(\"${arg_NAME}/${name}\")\n"
                       "#include \"${arg_NAME}/${name}\"\n#endif\n")
  endforeach()
  file(CONFIGURE OUTPUT "${path}" CONTENT "${text}" @ONLY)
  set_source_files_properties("${path}" PROPERTIES OBJECT_DEPENDS "${stem}.json")
  set(sources ${sources} "${path}" PARENT_SCOPE)
endfunction()

function(_atomc_describe_sources)
  # The private headers of two schedules cannot share a translation unit.
  set_source_files_properties(${sources} TARGET_DIRECTORY ${target} PROPERTIES
                              SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
  # The C compiler assembles, so that the flags of a toolchain file need not be given twice.
  list(FILTER sources INCLUDE REGEX "\\.S$")
  if(sources)
    set_source_files_properties(${sources} TARGET_DIRECTORY ${target} PROPERTIES
                                LANGUAGE C COMPILE_OPTIONS "-x;assembler-with-cpp")
  endif()
endfunction()

cmake_policy(POP)
