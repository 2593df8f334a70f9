add_sched_tool(sched-lsp-server sched-lsp-server.cpp LINK SchedPipelines)
