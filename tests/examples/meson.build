sanitizers = get_option('b_sanitize')
test_programs += {
  'examples': executable('test-examples', 'test_examples.c', dependencies: shell_dep, c_args: [
    '-DSANITIZER_FLAGS="@0@"'.format(sanitizers == 'none' ? '' : '-fsanitize=' + sanitizers),
    '-DLIBRARY_FOLDER="@0@"'.format(get_option('libdir'))]),
}
