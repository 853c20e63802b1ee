captures_library = static_library('captures', 'captures.c', dependencies: trial_dep)
foreach name : ['files', 'launches', 'saving', 'solves']
  test('capture ' + name,
    executable('test_' + name, 'test_' + name + '.c',
      link_with: captures_library,
      dependencies: [trial_dep, dependency('threads')],
    ),
    args: meson.current_source_dir() / 'version1',
    timeout: 300,
  )
endforeach
