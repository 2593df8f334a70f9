sched_tablegen(SchedTransformOps.td SchedTransformOps.h.inc -gen-op-decls)
sched_tablegen(SchedTransformOps.td SchedTransformOps.cpp.inc -gen-op-defs)
sched_tablegen(Passes.td Passes.h.inc -gen-pass-decls -name SchedTransformOps)
