gpubench_module(diagnose
  SOURCES causes.cpp diagnosis.cpp fixes.cpp launch_metrics.cpp moves.cpp occupancy.cpp readings.cpp
          roofline.cpp
  USES core stats)
