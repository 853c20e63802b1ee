# Examples use the public API alone: b3solver_dep.
