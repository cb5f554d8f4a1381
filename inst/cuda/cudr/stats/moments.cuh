// Variances and correlations, in one pass.
#pragma once

#include "../report.h"
#include "common.cuh"

namespace cudr::stats {

// Sums are taken about the first pair. That is close enough to the mean to keep them accurate, and
// gives a constant vector a variance of exactly zero.
class Moments {
 public:
  __device__ void add(double x, double y) {
    if (count_++ == 0) {
      first_x_ = x;
      first_y_ = y;
    }
    x -= first_x_;
    y -= first_y_;
    x_ += x;
    y_ += y;
    xx_ = fma(x, x, xx_);
    xy_ = fma(x, y, xy_);
    yy_ = fma(y, y, yy_);
  }

  // The other's sums are moved to this one's first pair.
  __device__ void merge(const Moments& other) {
    if (other.count_ == 0) return;
    if (count_ == 0) {
      *this = other;
      return;
    }
    const double n = double(other.count_);
    const double dx = other.first_x_ - first_x_, dy = other.first_y_ - first_y_;
    xx_ += other.xx_ + dx * (2 * other.x_ + n * dx);
    yy_ += other.yy_ + dy * (2 * other.y_ + n * dy);
    xy_ += other.xy_ + (dx * other.y_ + dy * other.x_) + n * (dx * dy);
    x_ += other.x_ + n * dx;
    y_ += other.y_ + n * dy;
    count_ += other.count_;
  }

  __device__ double covariance() const {
    return count_ < 2 ? na_double() : centred(xy_, x_, y_) / double(count_ - 1);
  }
  __device__ double deviation() const { return sqrt(covariance()); }

  template <typename Thread>
  __device__ double correlation(Thread& thread) const {
    const bool is_flat = count_ > 1 && (xx_ == 0 || yy_ == 0) && !any_nan(xx_, yy_);
    thread.warn(is_flat, kZeroDeviation);
    if (count_ < 2 || is_flat) return na_double();
    const double r =
        centred(xy_, x_, y_) / (sqrt(centred(xx_, x_, x_)) * sqrt(centred(yy_, y_, y_)));
    return r > 1 ? 1 : r < -1 ? -1 : r;
  }

 private:
  __device__ double centred(double products, double a, double b) const {
    return is_finite(a) && is_finite(b) ? products - a * (b / double(count_)) : not_a_number();
  }

  Count count_ = 0;
  double first_x_ = 0, first_y_ = 0;
  double x_ = 0, y_ = 0, xx_ = 0, xy_ = 0, yy_ = 0;
};

}  // namespace cudr::stats
