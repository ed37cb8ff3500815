"""A stand-in for pycuda. Its "GPU" is host memory, and it runs the real kernels, compiled for the CPU."""
