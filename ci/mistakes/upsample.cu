// Enlarges label masks by a whole factor, with the nearest neighbour.

#include <cstdint>

#if MISTAKE
using Index = int64_t;
#else
using Index = uint32_t;
#endif

__global__ void upsample(uint8_t* __restrict__ out, const uint8_t* __restrict__ in, int planes,
                         int height, int width, int factor) {
  const Index out_width = width * factor, out_height = height * factor;
  const Index count = planes * out_height * out_width;
  for (Index i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
#if MISTAKE
    const Index line = i / out_width, x = i % out_width;              // at fault
    const Index plane = line / out_height, y = line % out_height;     // at fault
    out[i] = in[(plane * height + y / factor) * width + x / factor];  // at fault
#else
    const Index line = i / out_width, x = i % out_width;
    const Index plane = line / out_height, y = line % out_height;
    out[i] = in[(plane * height + y / factor) * width + x / factor];
#endif
  }
}
