// Euclidean distances among the rows of a column-major matrix, in the order of R's dist().
//
// distances.ptx is this file through CUDA 12.0's nvcc, so that every supported driver loads it:
//   nvcc -ptx -arch=compute_50 distances.cu
__global__ void distances(const double* x, int rows, int columns, double* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int j = blockIdx.y * blockDim.y + threadIdx.y;
  if (i >= rows || j >= i) return;
  double sum = 0;
  for (const double* end = x + static_cast<long long>(rows) * columns; x < end; x += rows) {
    const double difference = x[i] - x[j];
    sum += difference * difference;
  }
  out[j * (2LL * rows - j - 1) / 2 + (i - j - 1)] = sqrt(sum);
}
