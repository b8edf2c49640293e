gpubench_module(diagnose
  SOURCES advice.cpp causes.cpp diagnosis.cpp explanation.cpp fixes.cpp gaps.cpp launch_metrics.cpp
          listing.cpp makeup_causes.cpp moves.cpp occupancy.cpp places.cpp readings.cpp
          roofline.cpp selection.cpp unselected.cpp timeline.cpp
  USES model stats)
