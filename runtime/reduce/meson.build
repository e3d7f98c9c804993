kernel_source = files('kernels.cpp', 'drain.cpp')
targets_source = files('targets.cpp')
runtime_sources += [files('op.cpp'), targets_source]

# Fused or rearranged arithmetic would give other bits on other targets.
kernel_arguments = ['-ffp-contract=off', '-fno-tree-vectorize', '-fno-tree-slp-vectorize']

simd_targets = {'scalar': ['-DLANE_BYTES=0']}
if host_machine.cpu_family() == 'x86_64'
  simd_targets += {
    'sse2': ['-DLANE_BYTES=16'],
    'avx2': ['-DLANE_BYTES=32', '-mavx2'],
    'avx512': ['-DLANE_BYTES=64', '-mavx512bw', '-mavx512dq', '-mavx512vl'],
  }
elif host_machine.cpu_family() == 'aarch64'
  simd_targets += {'neon': ['-DLANE_BYTES=16']}
endif

foreach name, arguments : simd_targets
  runtime_libraries += static_library(
    name + '_kernels',
    kernel_source,
    cpp_args: [
      kernel_arguments,
      arguments,
      '-DOWN_KERNEL=@0@_kernel'.format(name),
      '-DOWN_DRAIN=@0@_drain'.format(name),
    ],
    include_directories: runtime_includes,
    gnu_symbol_visibility: 'hidden',
  )
endforeach
