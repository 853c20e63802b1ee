add_languages('c', native: true)
stringify = executable('stringify', 'stringify.c', native: true, override_options: 'c_std=c11')
