// Gaussian elimination with partial pivoting, by one thread.
#pragma once

#include "triangular.cuh"

namespace cudr::linear {

template <typename A>
__device__ double one_norm(A a, Index n) {
  double largest = 0;
  for (Index j = 0; j < n; ++j) {
    double sum = 0;
    for (Index i = 0; i < n; ++i) sum += fabs(a[i + n * j]);
    largest = larger(largest, sum);
  }
  return largest;
}

// Every subscript is a loop's counter, so that a small matrix can stay in registers.
template <typename A>
__device__ void exchange_rows(A a, Index n, Index columns, Index row, Index other) {
  for (Index i = row + 1; i < n; ++i) {
    if (i != other) continue;
    for (Index j = 0; j < columns; ++j) {
      const double held = a[row + n * j];
      a[row + n * j] = a[i + n * j];
      a[i + n * j] = held;
    }
  }
}

// Replaces `a` with its factors, and exchanges the rows of `b` as it does those of `a`. Gives the
// sign of that permutation.
template <typename A, typename B>
__device__ int factorize(A a, Index n, B b, Index columns) {
  int sign = 1;
  for (Index k = 0; k < n; ++k) {
    Index pivot = k;
    double largest = fabs(a[k + n * k]);
    for (Index i = k + 1; i < n; ++i) {
      const double size = fabs(a[i + n * k]);
      pivot = size > largest ? i : pivot;
      largest = larger(largest, size);
    }
    if (largest == 0) continue;
    if (pivot != k) sign = -sign;
    exchange_rows(a, n, n, k, pivot);
    exchange_rows(b, n, columns, k, pivot);
    const double reciprocal = 1 / a[k + n * k];
    for (Index i = k + 1; i < n; ++i) a[i + n * k] *= reciprocal;
    for (Index j = k + 1; j < n; ++j) {
      for (Index i = k + 1; i < n; ++i) a[i + n * j] -= a[i + n * k] * a[k + n * j];
    }
  }
  return sign;
}

template <typename A, typename B>
__device__ void solve_factored(A a, Index n, B b, Index columns) {
  for (Index column = 0; column < columns; ++column) {
    substitute(a, 1, n, n, false, true, b, column * n);
    substitute(a, 1, n, n, true, false, b, column * n);
  }
}

// The reciprocal of the condition number in the 1-norm, or a lower bound on it that is at least
// `enough`. The bound comes from factors whose terms cannot cancel, and takes only n^2 steps.
template <typename A, typename W>
__device__ double reciprocal_condition(A a, Index n, double norm, double enough, W work) {
  for (Index j = 0; j < n; ++j) {
    double sum = 1;
    for (Index i = 0; i < j; ++i) sum += fabs(a[i + n * j]) * work[i];
    work[j] = sum / fabs(a[j + n * j]);
  }
  double inverse_norm = 0;
  for (Index j = n; j-- > 0;) {
    for (Index i = j + 1; i < n; ++i) work[j] += fabs(a[i + n * j]) * work[i];
    inverse_norm = work[j] <= inverse_norm ? inverse_norm : work[j];
  }
  if (1 / (norm * inverse_norm) >= enough) return 1 / (norm * inverse_norm);
  inverse_norm = 0;
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) work[i] = i == j;
    solve_factored(a, n, work, 1);
    double sum = 0;
    for (Index i = 0; i < n; ++i) sum += fabs(work[i]);
    if (sum != sum) return sum;
    inverse_norm = larger(inverse_norm, sum);
  }
  return 1 / (norm * inverse_norm);
}

// The size of the determinant, from the factors.
template <typename A>
__device__ double modulus(A a, Index n, bool as_logarithm) {
  double result = as_logarithm ? 0 : 1;
  for (Index j = 0; j < n; ++j) {
    const double size = fabs(a[j + n * j]);
    result = as_logarithm ? result + log(size) : result * size;
  }
  return result;
}

// R gives a singular matrix the sign 1.
template <typename A>
__device__ int determinant_sign(A a, Index n, int sign) {
  for (Index j = 0; j < n; ++j) sign = a[j + n * j] < 0 ? -sign : sign;
  return first_zero_on_diagonal(a, n) == 0 ? sign : 1;
}

}  // namespace cudr::linear
