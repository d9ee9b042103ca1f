# Generates the parser. The generator must match the runtime, and Debian's (4.7.2) does not match
# its own runtime (4.9), so it comes from Maven.
set(ATOMC_ANTLR_JAR "$ENV{ATOMC_ANTLR_JAR}" CACHE FILEPATH
    "antlr4-4.9-complete.jar; fetched with Maven if empty")
set(jar_sha256 bd11b2464bc8aee5f51b119dff617101b77fa729540ee7f08241a6a672e6bc81)

set(jar ${ATOMC_ANTLR_JAR})
if(NOT jar)
  set(jar ${CMAKE_CURRENT_BINARY_DIR}/antlr4-4.9-complete.jar)
  if(NOT EXISTS ${jar})
    find_program(ATOMC_MAVEN mvn REQUIRED)
    message(STATUS "Fetching the ANTLR generator with Maven")
    execute_process(
      COMMAND ${ATOMC_MAVEN} --batch-mode --quiet dependency:copy
              -Dartifact=org.antlr:antlr4:4.9:jar:complete
              -DoutputDirectory=${CMAKE_CURRENT_BINARY_DIR}
      WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
      OUTPUT_VARIABLE maven_log ERROR_VARIABLE maven_log)
  endif()
endif()
if(NOT EXISTS ${jar})
  message(FATAL_ERROR "${maven_log}The ANTLR generator is not at ${jar}. "
                      "Set ATOMC_ANTLR_JAR to a copy of antlr4-4.9-complete.jar.")
endif()
file(SHA256 ${jar} found_sha256)
if(NOT found_sha256 STREQUAL jar_sha256)
  message(FATAL_ERROR "${jar} is not the ANTLR 4.9 generator: its SHA-256 is ${found_sha256}, "
                      "not ${jar_sha256}. Remove it, or set ATOMC_ANTLR_JAR to a good copy.")
endif()

find_package(Java REQUIRED COMPONENTS Runtime)
find_path(ATOMC_ANTLR_INCLUDE antlr4-runtime.h PATH_SUFFIXES antlr4-runtime REQUIRED)
find_library(ATOMC_ANTLR_RUNTIME antlr4-runtime REQUIRED)

set(generated ScheduleLexer.cpp ScheduleLexer.h ScheduleParser.cpp ScheduleParser.h)
list(TRANSFORM generated PREPEND ${CMAKE_CURRENT_BINARY_DIR}/)
add_custom_command(
  OUTPUT ${generated}
  COMMAND ${Java_JAVA_EXECUTABLE} -jar ${jar} -Dlanguage=Cpp -Werror -no-listener
          -package atomc::grammar -o ${CMAKE_CURRENT_BINARY_DIR} Schedule.g4
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS Schedule.g4
  COMMENT "Generating the parser"
  VERBATIM)

add_library(atomc_grammar STATIC ${generated})
target_compile_options(atomc_grammar PRIVATE -w)
target_include_directories(atomc_grammar SYSTEM
                           PUBLIC ${CMAKE_CURRENT_BINARY_DIR} ${ATOMC_ANTLR_INCLUDE})
target_link_libraries(atomc_grammar PUBLIC ${ATOMC_ANTLR_RUNTIME})
