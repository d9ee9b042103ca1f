atomc_library(verify USES automaton smt)
