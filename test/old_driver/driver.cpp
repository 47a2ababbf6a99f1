// Stands in for an NVIDIA driver that is too old. The CUDA runtime asks it nothing else.
// NOLINTNEXTLINE(readability-identifier-naming): the driver's name
extern "C" __attribute__((visibility("default"))) int cuDriverGetVersion(int* version) {
  *version = 9000;
  return 0;
}
