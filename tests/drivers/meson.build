# scripts/drivers compares what this prints on each driver and platform.
executable('hashes', 'hashes.c',
  dependencies: [b3solver_dep, scenes_dep],
  build_by_default: false,
)
