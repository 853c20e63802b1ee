foreach name : ['arguments', 'bad_records', 'threads']
  test(name.replace('_', ' '),
    executable('test_' + name, 'test_' + name + '.c', dependencies: [trial_dep, dependency('threads')]),
    suite: name == 'bad_records' ? ['oclgrind'] : [],
    timeout: 300,
  )
endforeach

# The shim takes the place of a linked OpenCL, and finds the real one with dlsym.
if host_machine.system() != 'windows' and not loads_opencl
  shim_dep = declare_dependency(
    link_whole: static_library('shim', 'shim.c', dependencies: test_support_dep),
    dependencies: [trial_dep, dependency('dl')],
    link_args: cc.get_supported_link_arguments('-Wl,--no-as-needed'),
  )
  foreach name : ['choice', 'devices', 'faults', 'memory', 'programs']
    test(name, executable('test_' + name, 'test_' + name + '.c', dependencies: shim_dep),
      env: name == 'devices' ? any_group_size : {},
      priority: name == 'devices' ? 2 : 0, # first, since it compiles the kernels for several devices
      timeout: 600,
    )
  endforeach
endif

test('bad joints', executable('test_bad_joints', 'test_bad_joints.c', dependencies: trial_dep),
  timeout: 300,
)

if cc.has_function('feenableexcept', dependencies: m_dep)
  test('traps', executable('test_traps', 'test_traps.c', dependencies: trial_dep), timeout: 300)
endif
