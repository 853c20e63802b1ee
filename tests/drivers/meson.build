# scripts/drivers builds this for other platforms too, where there is no cmocka.
executable('hashes', 'hashes.c',
  dependencies: [b3solver_dep, scenes_dep],
  build_by_default: false,
)
