add_sched_library(SchedLinalgToReference
  Checks.cpp
  LinalgToReference.cpp
  SizeHoister.cpp
  Widen.cpp
)
