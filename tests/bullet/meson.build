# These take tens of thousands of small steps, so they run on the host back end. The adapter's own
# test checks that a device gives the same bits.
on_host = {'B3SOLVER_DEVICE': 'host', 'OMP_NUM_THREADS': '1'}
world_sources = files(
  'bodies.cpp', 'compare.cpp', 'contacts.cpp', 'joints.cpp', 'loads.cpp', 'machines.cpp',
  'mapping.cpp', 'piles.cpp',
)

test('bullet-adapter',
  executable('test_bullet_adapter', 'adapter.cpp', dependencies: [test_support_dep, bullet_world_dep]),
  timeout: 300,
)
test('bullet-worlds',
  executable('test_bullet_worlds', world_sources, dependencies: [test_support_dep, bullet_world_dep]),
  env: on_host,
  timeout: 300,
)

stacks_test = executable('test_bullet_stacks', 'stacks.cpp',
  dependencies: [test_support_dep, stacks_dep],
)
test('bullet-stacks', stacks_test, env: on_host, suite: 'slow', timeout: 300)
test('bullet-large-stacks', stacks_test, args: 'large', env: one_driver_thread, suite: 'slow', timeout: 900)

bullet_double_dep = dependency('bullet-float64', required: false, include_type: 'system')
if bullet_double_dep.found()
  test('bullet-worlds-double',
    executable('test_bullet_worlds_double', world_sources,
      include_directories: '../../bench',
      dependencies: [test_support_dep, bullet_double_dep, dependency('threads')],
    ),
    env: on_host,
    suite: 'slow',
    timeout: 300,
  )
endif

if is_variable('demo_program')
  test('bullet-demo', demo_program,
    args: ['--steps', '4', '--every', '2', '--length', '20', '--width', '160', '--colour', 'cell',
           '--output', meson.current_build_dir() / 'frames'],
    env: on_host,
    timeout: 300,
  )
endif
