test_physics = executable('test_physics',
  'bodies.c', 'convergence.c', 'crowds.c', 'energy.c', 'friction.c', 'impacts.c', 'joints.c',
  'loads.c', 'main.c', 'rig.c', 'substeps.c',
  dependencies: [test_support_dep, scenes_dep],
)
test('physics', test_physics,
  env: {'B3SOLVER_FCLIB': meson.project_source_root() / '../shared/data/fclib'},
  timeout: 300,
)
