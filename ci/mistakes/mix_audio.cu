// Mixes two 8-channel tracks of 16-bit samples, with clipping.

#if MISTAKE
struct Frame {  // at fault
#else
struct alignas(16) Frame {
#endif
  short sample[8];
};

__global__ void mix_frames(Frame* out, const Frame* music, const Frame* voice, int frames) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= frames) return;
  const Frame a = music[i];  // at fault
  const Frame b = voice[i];  // at fault
  Frame mixed;
  for (int c = 0; c < 8; ++c) mixed.sample[c] = max(-32768, min(32767, a.sample[c] + b.sample[c]));
  out[i] = mixed;  // at fault
}

cudaError_t mix_audio(short* out, const short* music, const short* voice, int frames,
                      cudaStream_t stream) {
  mix_frames<<<(frames + 255) / 256, 256, 0, stream>>>(
      reinterpret_cast<Frame*>(out), reinterpret_cast<const Frame*>(music),
      reinterpret_cast<const Frame*>(voice), frames);
  return cudaGetLastError();
}
