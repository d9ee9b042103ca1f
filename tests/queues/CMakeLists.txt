# Tests of compiled queues, and of their computed statistics, against a plain simulation.
atomc_gtest(queues_test compiled_queues.cpp probabilities.cpp simulation.cpp
            USES atomc_schedule_sources atomc_run)
