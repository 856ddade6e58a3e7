test('copy', executable('check-copy', 'check_copy.c',
                        include_directories: public_include,
                        link_with: library_objects),
     timeout: 120)
