atomc_gtest(trace_tests statistics.cpp detectors.cpp USES atomc_trace)
