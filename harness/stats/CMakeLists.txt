gpubench_module(stats SOURCES change.cpp segments.cpp summary.cpp LIBRARIES boost)
