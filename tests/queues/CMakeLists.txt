# Tests of compiled queues, and of their computed statistics, against a plain simulation.
atomc_gtest(queues_test compiled_queues.cpp probabilities.cpp simulation.cpp
            ../property/schedule_sources.cpp USES atomc_run atomc_sema)
target_compile_definitions(queues_test PRIVATE ATOMC_SOURCE_ROOT="${PROJECT_SOURCE_DIR}")
