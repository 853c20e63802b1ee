captures_library = static_library('captures', 'captures.c', dependencies: trial_dep)
foreach name : ['files', 'launches', 'saving', 'solves']
  test('capture ' + name,
    executable('test_' + name, 'test_' + name + '.c',
      link_with: captures_library,
      dependencies: [trial_dep, dependency('threads')],
    ),
    args: meson.current_source_dir() / 'version1',
    # With more threads than a small machine has cores, timing differs most between runs.
    env: name == 'launches' ? {'POCL_MAX_PTHREAD_COUNT': '4'} : {},
    timeout: 300,
  )
endforeach
