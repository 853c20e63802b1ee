test('Bullet3 behaviour', executable('test_behaviour', 'test_behaviour.c', 'both.c',
  dependencies: [test_support_dep, scenes_dep],
), timeout: 300)

if bullet3_dep.found()
  test('Bullet3 real input', executable('test_real_input', 'test_real_input.cpp', 'both.c',
    dependencies: [test_support_dep, scenes_dep, bullet_world_dep, bullet3_dep],
  ), timeout: 300)
endif
