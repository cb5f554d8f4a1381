// The loops of loops.R, as a CUDA programmer would first write them: no checks, and no NA.

__device__ double pressure(const double* q) {
  return 0.4 * (q[3] - 0.5 * (q[1] * q[1] + q[2] * q[2]) / q[0]);
}

// Gives the fastest wave's speed.
__device__ double euler_flux(const double* q, double nx, double ny, double* flux) {
  const double speed = (q[1] * nx + q[2] * ny) / q[0];
  const double p = pressure(q);
  flux[0] = q[0] * speed;
  flux[1] = q[1] * speed + p * nx;
  flux[2] = q[2] * speed + p * ny;
  flux[3] = (q[3] + p) * speed;
  return fabs(speed) + sqrt(1.4 * p / q[0]);
}

extern "C" __global__ void flux(int n, const double* q, const int* edges, const double* normals,
                                double* residual) {
  const int e = blockIdx.x * blockDim.x + threadIdx.x;
  if (e >= n) return;
  const int a = 4 * (edges[2 * e] - 1), b = 4 * (edges[2 * e + 1] - 1);
  const double nx = normals[2 * e], ny = normals[2 * e + 1];
  double left[4], right[4], from_left[4], from_right[4];
  for (int k = 0; k < 4; ++k) {
    left[k] = q[a + k];
    right[k] = q[b + k];
  }
  const double fastest =
      fmax(euler_flux(left, nx, ny, from_left), euler_flux(right, nx, ny, from_right));
  for (int k = 0; k < 4; ++k) {
    const double net = 0.5 * (from_left[k] + from_right[k] - fastest * (right[k] - left[k]));
    atomicAdd(residual + a + k, -net);
    atomicAdd(residual + b + k, net);
  }
}

extern "C" __global__ void forces(int n, int each, const double* x, const int* near,
                                  double* force) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double total[3] = {};
  for (int slot = 0; slot < each; ++slot) {
    const int j = near[i * each + slot] - 1;
    double apart[3], squared = 0;
    for (int k = 0; k < 3; ++k) {
      apart[k] = x[3 * i + k] - x[3 * j + k];
      squared += apart[k] * apart[k];
    }
    const double inverse = 1 / (squared + 0.5);
    const double sixth = inverse * inverse * inverse;
    for (int k = 0; k < 3; ++k) total[k] += 24 * inverse * sixth * (2 * sixth - 1) * apart[k];
  }
  for (int k = 0; k < 3; ++k) force[3 * i + k] = total[k];
}

// The slope at y + h * along.
__device__ double3 lorenz(double3 y, double h, double3 along, double rho) {
  y = {y.x + h * along.x, y.y + h * along.y, y.z + h * along.z};
  return {10 * (y.y - y.x), y.x * (rho - y.z) - y.y, y.x * y.y - 2.5 * y.z};
}

extern "C" __global__ void runge_kutta(int n, int steps, double h, const double* start,
                                       const double* rho, double* end) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double3 y = {start[3 * i], start[3 * i + 1], start[3 * i + 2]};
  const double r = rho[i];
  for (int step = 0; step < steps; ++step) {
    const double3 k1 = {10 * (y.y - y.x), y.x * (r - y.z) - y.y, y.x * y.y - 2.5 * y.z};
    const double3 k2 = lorenz(y, h / 2, k1, r);
    const double3 k3 = lorenz(y, h / 2, k2, r);
    const double3 k4 = lorenz(y, h, k3, r);
    y.x += h / 6 * (k1.x + 2 * k2.x + 2 * k3.x + k4.x);
    y.y += h / 6 * (k1.y + 2 * k2.y + 2 * k3.y + k4.y);
    y.z += h / 6 * (k1.z + 2 * k2.z + 2 * k3.z + k4.z);
  }
  end[3 * i] = y.x;
  end[3 * i + 1] = y.y;
  end[3 * i + 2] = y.z;
}

extern "C" __global__ void sparse_product(int n, const int* starts, const int* columns,
                                          const double* values, const double* x, double* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double total = 0;
  for (int k = starts[i] - 1; k < starts[i + 1] - 1; ++k) total += values[k] * x[columns[k] - 1];
  y[i] = total;
}

extern "C" __global__ void kalman(int n, int steps, const double* y, const double* transition,
                                  double noise, double* losses) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const double a = transition[0], b = transition[2], c = transition[1], d = transition[3];
  double m0 = 0, m1 = 0, p00 = 1, p01 = 0, p10 = 0, p11 = 1, loss = 0;
  for (int t = 0; t < steps; ++t) {
    const double next0 = a * m0 + b * m1, next1 = c * m0 + d * m1;
    const double s00 = a * p00 + b * p10, s01 = a * p01 + b * p11;
    const double s10 = c * p00 + d * p10, s11 = c * p01 + d * p11;
    p00 = s00 * a + s01 * b + noise;
    p01 = s00 * c + s01 * d;
    p10 = s10 * a + s11 * b;
    p11 = s10 * c + s11 * d + noise;
    const double variance = p00 + 1;
    const double gain0 = p00 / variance, gain1 = p10 / variance;
    const double error = y[i + n * t] - next0;
    m0 = next0 + gain0 * error;
    m1 = next1 + gain1 * error;
    p10 -= gain1 * p00;
    p11 -= gain1 * p01;
    p00 -= gain0 * p00;
    p01 -= gain0 * p01;
    loss += error * error / variance;
  }
  losses[i] = loss;
}

extern "C" __global__ void gradient(int rows, int columns, const double* image,
                                    const double* weights, double* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y;
  if (i < 1 || i >= rows - 1 || j < 1 || j >= columns - 1) return;
  double across = 0, down = 0;
  for (int b = 0; b < 3; ++b) {
    for (int a = 0; a < 3; ++a) {
      const double pixel = image[i + a - 1 + rows * (j + b - 1)];
      across += pixel * weights[a + 3 * b];
      down += pixel * weights[b + 3 * a];
    }
  }
  out[i + rows * j] = sqrt(across * across + down * down);
}
