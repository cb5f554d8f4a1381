// Eigenvalues of a symmetric matrix by Jacobi's rotations, by one thread.
#pragma once

#include "../thread.cuh"

namespace cudr::linear {

// Convergence is quadratic, and seldom takes ten sweeps.
constexpr int kMostSweeps = 60;

template <typename A>
__device__ bool is_symmetric(A a, Index n) {
  double difference = 0;
  double size = 0;
  for (Index j = 0; j < n; ++j) {
    for (Index i = j + 1; i < n; ++i) {
      if (a[i + n * j] == a[j + n * i]) continue;
      difference += fabs(a[i + n * j] - a[j + n * i]);
      size += fabs(a[i + n * j]);
    }
  }
  // Well within what isSymmetric() allows.
  return difference <= 1e-14 * size;
}

template <typename A>
__device__ void rotate(A a, Index first, Index second, double cosine, double sine) {
  const double x = a[first];
  const double y = a[second];
  a[first] = cosine * x - sine * y;
  a[second] = sine * x + cosine * y;
}

// False if the element in row p and column q is too small to matter.
template <typename A, typename V>
__device__ bool annihilate(A a, Index n, Index p, Index q, V vectors, bool wants_vectors) {
  const double off = a[p + n * q];
  const double first = a[p + n * p];
  const double second = a[q + n * q];
  if (fabs(off) <= 0x1p-54 * sqrt(fabs(first)) * sqrt(fabs(second))) return false;
  const double half_gap = 0.5 * second - 0.5 * first;
  const double tangent = off / (half_gap + copysign(hypot(half_gap, off), half_gap));
  const double cosine = 1 / sqrt(1 + tangent * tangent);
  const double sine = tangent * cosine;
  for (Index k = 0; k < n; ++k) {
    if (wants_vectors) rotate(vectors, k + n * p, k + n * q, cosine, sine);
    if (k == p || k == q) continue;
    rotate(a, k + n * p, k + n * q, cosine, sine);
    a[p + n * k] = a[k + n * p];
    a[q + n * k] = a[k + n * q];
  }
  a[p + n * p] = first - tangent * off;
  a[q + n * q] = second + tangent * off;
  a[p + n * q] = a[q + n * p] = 0;
  return true;
}

// Reads the lower triangle of `a`, and destroys it. The values are decreasing.
template <typename A, typename L, typename V>
__device__ void eigen(A a, Index n, L values, V vectors, bool wants_vectors) {
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < j; ++i) a[i + n * j] = a[j + n * i];
    for (Index i = 0; wants_vectors && i < n; ++i) vectors[i + n * j] = i == j;
  }
  bool has_changed = true;
#pragma unroll 1
  for (int sweep = 0; sweep < kMostSweeps && has_changed; ++sweep) {
    has_changed = false;
    for (Index q = 1; q < n; ++q) {
      for (Index p = 0; p < q; ++p) has_changed |= annihilate(a, n, p, q, vectors, wants_vectors);
    }
  }
  for (Index j = 0; j < n; ++j) values[j] = a[j + n * j];
  for (Index p = 0; p < n; ++p) {
    for (Index q = p + 1; q < n; ++q) {
      if (!(values[q] > values[p])) continue;
      const double held = values[p];
      values[p] = values[q];
      values[q] = held;
      for (Index k = 0; wants_vectors && k < n; ++k) rotate(vectors, k + n * p, k + n * q, 0, 1);
    }
  }
}

}  // namespace cudr::linear
