subdir('scenes')
subdir('stacks')

# Bullet's OpenCL libraries are in no pkg-config file, and not every distribution builds them.
bullet3_dep = dependency('', required: false)
if bullet_dep.found()
  bullet3_libraries = []
  bullet3_complete = true
  foreach name : ['Bullet3OpenCL_clew', 'Bullet3Dynamics', 'Bullet3Collision', 'Bullet3Common']
    bullet3_libraries += cpp.find_library(name, required: false)
    bullet3_complete = bullet3_complete and bullet3_libraries[-1].found()
  endforeach
  if bullet3_complete
    bullet3_dep = declare_dependency(dependencies: [bullet3_libraries, bullet_dep, opencl_dep])
  endif
endif

if features['bench'].allowed()
  subdir('harness')
  if bullet_dep.found()
    subdir('adapter')
  endif
  bench_program = executable('b3solver-bench',
    'cli/main.c',
    'cli/primitives_case.c',
    'cli/profile.c',
    'cli/replay_case.c',
    'cli/scene_case.c',
    'cli/settings.c',
    'cli/stack_case.c',
    'cli/traffic.c',
    c_args: stacks_dep.found() ? '-DB3SOLVER_BENCH_HAS_BULLET' : [],
    dependencies: [harness_dep, stacks_dep],
    build_by_default: false, # until the entry points land
  )
  if bullet3_dep.found()
    compare_program = executable('b3solver-compare', 'compare/compare.cpp',
      dependencies: [harness_dep, bullet3_dep],
      build_by_default: false,
    )
  endif
endif
