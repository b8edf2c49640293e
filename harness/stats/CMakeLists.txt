gpubench_module(stats SOURCES change.cpp summary.cpp LIBRARIES boost)
