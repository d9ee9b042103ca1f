atomc_gtest(trace_tests statistics.cpp USES atomc_trace)
