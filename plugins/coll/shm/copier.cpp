#include "copier.hpp"

namespace shm {

void Copier::begin_run(Stores stores, uint64_t result_bytes) {
  constexpr uint64_t uncached_result_bytes = 8 << 20;
  streams_into_slots_ = stores == Stores::streaming;
  streams_into_result_ = result_bytes >= uncached_result_bytes;
}

}  // namespace shm
