# The launcher's test makes OpenCL calls that the library does not load.
foreach name : ['buffer', 'device'] + (opencl_library.found() ? ['launcher'] : [])
  program = executable('test_' + name, 'test_' + name + '.c', dependencies: test_support_dep)
  test(name, program, timeout: 300)
  if name == 'launcher'
    test('launcher, GPU tuning', program, env: gpu_tuning, timeout: 300)
  endif
endforeach
