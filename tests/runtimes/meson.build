# Fake vendor libraries, each under its real soname. tests/support/runtimes.py drives them.
foreach name, library : {
  'cuda': ['cuda', '1'], 'nvml': ['nvidia-ml', '1'], 'hsa': ['hsa-runtime64', '1'],
  'hip': ['amdhip64', '6'], 'ze': ['ze_loader', '1'], 'opencl': ['OpenCL', '1'],
  'vulkan': ['vulkan', '1'],
}
  shared_library(library[0], name + '.c', 'fake.c',
    soversion: library[1],
    include_directories: private_include)
endforeach

# With none of any vendor's functions.
shared_library('empty', 'fake.c')
