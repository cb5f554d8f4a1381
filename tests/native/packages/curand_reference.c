// Writes the bytes of 1000 doubles from cuRAND's host generator.
#include <curand.h>
#include <stdio.h>

int main(int argc, char** argv) {
  curandGenerator_t generator;
  double numbers[1000];
  if (argc != 2 || curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10) ||
      curandSetPseudoRandomGeneratorSeed(generator, 18446744073709551557ULL) ||
      curandGenerateNormalDouble(generator, numbers, 1000, 3, 2)) {
    return 1;
  }
  FILE* file = fopen(argv[1], "wb");
  return file == NULL || fwrite(numbers, sizeof numbers, 1, file) != 1 || fclose(file) != 0;
}
