#pragma once

#include <mpi.h>

#include <algorithm>
#include <array>
#include <vector>

// The median seconds of a call of each contender on the slowest rank. They take turns, so that all meet
// the same noise.
template <class... Contenders>
std::array<double, sizeof...(Contenders)> race(int rounds, int calls, const Contenders&... contenders) {
  std::array<std::vector<double>, sizeof...(Contenders)> samples;
  for (int round = 0; round < rounds; ++round) {
    auto list = samples.begin();
    const auto measure = [&](const auto& contender) {
      MPI_Barrier(MPI_COMM_WORLD);
      const double start = MPI_Wtime();
      for (int call = 0; call < calls; ++call) contender();
      double seconds = (MPI_Wtime() - start) / calls;
      MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
      (list++)->push_back(seconds);
    };
    (measure(contenders), ...);
  }
  std::array<double, sizeof...(Contenders)> medians;
  for (size_t i = 0; i < medians.size(); ++i) {
    std::sort(samples[i].begin(), samples[i].end());
    medians[i] = samples[i][rounds / 2];
  }
  return medians;
}
