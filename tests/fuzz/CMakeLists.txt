# Not built by default. In a build folder of its own:
#   CXX=clang++-19 CXXFLAGS=-fsanitize=fuzzer-no-link,address,undefined cmake -B build-fuzz
#   cmake --build build-fuzz --target fuzz_schedule_reader
#   mkdir corpus && build-fuzz/bin/fuzz_schedule_reader -max_total_time=60 corpus schedules
add_executable(fuzz_schedule_reader EXCLUDE_FROM_ALL schedule_reader.cpp)
target_link_libraries(fuzz_schedule_reader PRIVATE atomc_sema)
target_link_options(fuzz_schedule_reader PRIVATE -fsanitize=fuzzer)

# The same, with a corpus from 'atomc amns'.
add_executable(fuzz_amns_parameters EXCLUDE_FROM_ALL amns_parameters.cpp)
target_link_libraries(fuzz_amns_parameters PRIVATE atomc_amns)
target_link_options(fuzz_amns_parameters PRIVATE -fsanitize=fuzzer)

# The same, with schedules/curves/named and tests/curves as the corpus.
add_executable(fuzz_curve_reader EXCLUDE_FROM_ALL curve_reader.cpp)
target_link_libraries(fuzz_curve_reader PRIVATE atomc_curves)
target_link_options(fuzz_curve_reader PRIVATE -fsanitize=fuzzer)

# The same, with any file for 'atomc run --batch'.
add_executable(fuzz_vector_reader EXCLUDE_FROM_ALL vector_reader.cpp)
target_link_libraries(fuzz_vector_reader PRIVATE atomc_cli)
target_link_options(fuzz_vector_reader PRIVATE -fsanitize=fuzzer)
