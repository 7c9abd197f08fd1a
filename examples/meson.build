subdir('blur')
