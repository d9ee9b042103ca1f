atomc_gtest(language_passes schedule_sources.cpp printer_round_trip.cpp ranges_cover_runs.cpp
            USES atomc_sema atomc_lower)
target_compile_definitions(language_passes PRIVATE ATOMC_SOURCE_ROOT="${PROJECT_SOURCE_DIR}")
atomc_gtest(atomize_generated atomize_generated.cpp USES atomc_transform)
