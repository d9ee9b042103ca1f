atomc_library(automaton USES eval)
