configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_subdirectory(Integration/scheduler)
add_subdirectory(Runtime)
add_subdirectory(Target)
