foreach name : ['buffer', 'device', 'launcher']
  program = executable('test_' + name, 'test_' + name + '.c',
    c_args: '-D_POSIX_C_SOURCE=200809L',
    dependencies: test_support_dep,
  )
  test(name, program, timeout: 300)
  if name == 'launcher'
    test('launcher, GPU tuning', program, env: ['B3SOLVER_TEST_TUNING=gpu'], timeout: 300)
  endif
endforeach
