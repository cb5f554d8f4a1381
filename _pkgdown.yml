template:
  bootstrap: 5

articles:
  - title: Guides
    navbar: ~
    contents:
      [r-functions, fitting, first-kernel, streams, debugging, driver-api, scaling-out, packages,
       coming-from]

reference:
  - title: Setting up
    contents: [cudr-package, gpu_sitrep, gpu_install, gpu_devices, cpu-device]
  - title: R functions on the GPU
    contents: [gpu_function, gpu-subset, gpu-statistics, gpu_gradient, gpu_explain, gpu_blocks]
  - title: Modules and kernels
    contents: [gpu_compile, gpu_build, gpu_tune, gpu_kernel, gpu_prepare, gpu_global]
  - title: Arrays
    contents:
      [gpu_array, gpu_read, gpu_view, gpu_array-arithmetic, gpu_array-methods, gpu_memory, cudr-saving]
  - title: Streams, graphs and timing
    contents: [gpu_stream, gpu_event, gpu_graph, gpu_profile]
  - title: Using the bindings
    contents: [cudr-bindings, cuda-routines, nvrtc-routines, cu_enum, cu_buffer]
  - title: NVRTC
    contents:
      - has_concept("NVRTC library")
  - title: The driver API
    contents:
      - has_concept("CUDA driver API")

# docs/ holds hand-written pages.
destination: build/site
