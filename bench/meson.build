subdir('scenes')
subdir('stacks')

if features['bench'].allowed()
  subdir('harness')
  if bullet_dep.found()
    subdir('adapter')
  endif
  bench_program = executable('b3solver-bench',
    'cli/cold_start.c',
    'cli/files.c',
    'cli/main.c',
    'cli/moving_case.c',
    'cli/primitives_case.c',
    'cli/profile.c',
    'cli/replay_case.c',
    'cli/scene_case.c',
    'cli/settings.c',
    'cli/stack_case.c',
    'cli/traffic.c',
    c_args: ['-D_POSIX_C_SOURCE=200809L', stacks_dep.found() ? '-DB3SOLVER_BENCH_HAS_BULLET' : []],
    dependencies: [harness_dep, stacks_dep],
    install: true,
  )
  install_man('b3solver-bench.1')
  if bullet3_dep.found()
    compare_program = executable('b3solver-compare', 'compare/compare.cpp',
      dependencies: [harness_dep, bullet3_dep],
    )
  endif
endif
