add_library(atomc_schedule_sources STATIC schedule_sources.cpp)
target_link_libraries(atomc_schedule_sources PUBLIC atomc_sema)
target_compile_definitions(atomc_schedule_sources PUBLIC ATOMC_SOURCE_ROOT="${PROJECT_SOURCE_DIR}")

atomc_gtest(language_passes intervals.cpp printer_round_trip.cpp ranges_cover_runs.cpp
            valid_exponents.cpp watchdog.cpp
            USES atomc_schedule_sources atomc_lower)
atomc_gtest(atomize_generated atomize_generated.cpp USES atomc_transform)
