test_physics = executable('test_physics',
  'bodies.c', 'convergence.c', 'crowds.c', 'energy.c', 'friction.c', 'heaps.c', 'impacts.c',
  'joints.c', 'loads.c', 'main.c', 'materials.c', 'rig.c', 'substeps.c',
  dependencies: [test_support_dep, scenes_dep],
)
fclib = {'B3SOLVER_FCLIB': meson.project_source_root() / '../shared/data/fclib'}
test('physics', test_physics, env: fclib + one_driver_thread, suite: ['slow', 'twin'], timeout: 300)
host_env = {'B3SOLVER_DEVICE': 'host'} + (emulated ? {'B3SOLVER_TEST_SEEDS': '2'} : {})
if emulated or get_option('b_sanitize') != 'none'
  host_env += {'B3SOLVER_TEST_SMALL': '1'} # one step of one test would take minutes
endif
test('physics, host', test_physics, env: fclib + host_env, timeout: 300)

test_machines = executable('test_machines',
  'machine.c', 'machines_main.c', 'mechanisms.c', 'random_machines.c', 'rig.c', 'spin.c',
  'trees.c', 'typed_joints.c', 'vehicles.c',
  dependencies: [test_support_dep, scenes_dep],
)
test('machines', test_machines, suite: 'twin', timeout: 300)
test('machines, host', test_machines, env: host_env, timeout: 300)
