# These tests use POSIX's processes, files and environment.
if host_machine.system() != 'windows'
  captures_library = static_library('captures', 'captures.c', dependencies: trial_dep)
  foreach name : ['files', 'launches', 'solves']
    test('capture ' + name,
      executable('test_' + name, 'test_' + name + '.c',
        link_with: captures_library,
        dependencies: trial_dep,
      ),
      args: meson.current_source_dir() / 'version1',
      timeout: 300,
    )
  endforeach
endif
