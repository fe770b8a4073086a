#include <algorithm>

#include "collective.hpp"
#include "host.hpp"

namespace generated {

using enum Collective;

CollectiveCall::CollectiveCall(const Agreement& agreed, const Communicator& comm, Random& own)
    : agreed_(agreed), rank_(comm.rank), size_(comm.size), has_large_counts_(own.percent(25) && HAS_MPI_4) {
  constexpr const char* forms[] = {"", "nonblocking ", "persistent "};
  description_ = forms[static_cast<int>(agreed.form)];
  description_ += collective_names[static_cast<int>(agreed.collective)];
  if (agreed.is(barrier)) return;
  description_ += std::string(has_large_counts_ ? "_c" : "") + " of " + std::to_string(agreed.elements) +
                  " x " + std::to_string(agreed.element.width) + " " + agreed.element.name;
  if (agreed.is(bcast, gather, gatherv, scatter, scatterv, reduce))
    description_ += ", root " + std::to_string(agreed.root);
  if (agreed.in_place) description_ += ", in place";
  if (agreed.reduction) {
    lay_out_reduction(own);
  } else {
    lay_out_movement(own);
  }
  for (Side* side : {&send_, &receive_}) {
    side->large_counts.assign(side->counts.begin(), side->counts.end());
    side->large_displacements.assign(side->displacements.begin(), side->displacements.end());
  }
}

int CollectiveCall::elements_between(int from, int to) const {
  int pair = 0;
  if (agreed_.is(gatherv, allgatherv)) {
    pair = from;
  } else if (agreed_.is(scatterv, reduce_scatter)) {
    pair = to;
  } else if (agreed_.is(alltoallv, alltoallw)) {
    pair = agreed_.in_place ? std::min(from, to) * size_ + std::max(from, to) : from * size_ + to;
  } else {
    return agreed_.elements;
  }
  Random random(mix(agreed_.block_seed, pair));
  return random.one_of({0, agreed_.elements, agreed_.elements, random.between(0, agreed_.elements)});
}

void CollectiveCall::lay_out_reduction(Random& own) {
  const Reduction& reduction = *agreed_.reduction;
  description_ += std::string(", ") + reduction.name + ", " + name_of(reduction.layout);
  op_ = reduction.predefined;
  if (reduction.function != nullptr) MPI_Op_create(reduction.function, reduction.commutes, &op_);

  const int output = elements_between(0, rank_);
  int input = output;
  if (agreed_.is(reduce_scatter_block, reduce_scatter)) {
    input = 0;
    for (int to = 0; to < size_; ++to) input += receive_.counts.emplace_back(elements_between(0, to));
  }
  const auto allocate = [&](Side& side, int elements) {
    side.address = side.buffer.emplace(reduction.element, reduction.layout, elements, own.bits()).address();
    receive_.type = side.buffer->type();
  };
  const bool receives = !agreed_.is(reduce) || rank_ == agreed_.root;
  const bool in_place = agreed_.in_place && receives;
  if (receives) allocate(receive_, in_place ? input : output);
  if (in_place) {
    send_.address = MPI_IN_PLACE;
  } else {
    allocate(send_, input);
  }
  receive_.count = output;
}

void CollectiveCall::lay_out_movement(Random& own) {
  const bool is_root = rank_ == agreed_.root;
  const bool gathers = agreed_.is(gather, gatherv), scatters = agreed_.is(scatter, scatterv);
  const bool is_irregular = agreed_.is(gatherv, scatterv, allgatherv, alltoallv, alltoallw);
  std::vector<int> to_each(size_), from_each(size_);
  for (int peer = 0; peer < size_; ++peer) {
    to_each[peer] = elements_between(rank_, peer);
    from_each[peer] = elements_between(peer, rank_);
  }

  if (agreed_.in_place && !scatters && (!gathers || is_root)) {
    send_.address = MPI_IN_PLACE;
  } else if (gathers || agreed_.is(allgather, allgatherv)) {
    lay_out(send_, {to_each[agreed_.root]}, false, own);
  } else if (scatters ? is_root : !agreed_.is(bcast)) {
    lay_out(send_, to_each, is_irregular, own);
  }

  if (agreed_.in_place && scatters && is_root) {
    receive_.address = MPI_IN_PLACE;
  } else if (scatters || agreed_.is(bcast)) {
    lay_out(receive_, {from_each[agreed_.root]}, false, own);
  } else if (!gathers || is_root) {
    lay_out(receive_, from_each, is_irregular, own);
  }
}

void CollectiveCall::lay_out(Side& side, const std::vector<int>& blocks, bool has_displacements,
                             Random& own) {
  const int count = static_cast<int>(blocks.size());
  const bool is_scattered = has_displacements && own.percent(60);
  const std::vector<int> order = own.order(count);
  std::vector<int> firsts(count);
  int elements = 0;
  for (int i = 0; i < count; ++i) {
    const int block = is_scattered ? order[i] : i;
    firsts[block] = elements + (is_scattered ? own.below(3) : 0);
    elements = firsts[block] + blocks[block];
  }

  Layout layout = agreed_.has_derived_types ? draw_layout(own) : Layout::predefined;
  if (agreed_.has_derived_types && &side == &receive_ && own.percent(8)) layout = Layout::absolute;
  Buffer& buffer = side.buffer.emplace(agreed_.element, layout, elements, own.bits());
  side.address = buffer.address();
  side.type = buffer.type();
  side.count = buffer.count(blocks[0]);
  description_ += (&side == &send_ ? ", from " : ", into ") + name_of(layout);

  // No empty type: the hosts send a message for one element of it, and expect none for a count of 0.
  const auto as_one_element = [&](int block) {
    return agreed_.has_derived_types && block > 0 && own.percent(20);
  };
  if (!has_displacements) {
    if (!as_one_element(blocks[0])) return;
    side.type = buffer.type_of_block(blocks[0]);
    side.count = 1;
    description_ += " as one element";
    return;
  }
  for (int i = 0; i < count; ++i) {
    const bool is_whole = agreed_.is(alltoallw) && as_one_element(blocks[i]);
    side.counts.push_back(is_whole ? 1 : buffer.count(blocks[i]));
    side.types.push_back(is_whole ? buffer.type_of_block(blocks[i]) : buffer.type());
    side.displacements.push_back(agreed_.is(alltoallw) ? firsts[i] * buffer.extent_bytes()
                                                       : buffer.count(firsts[i]));
  }
}

void CollectiveCall::refill(Random& own) {
  for (Side* side : {&send_, &receive_})
    if (side->buffer) side->buffer->fill(own.bits());
}

void CollectiveCall::free_handles() {
  for (Side* side : {&send_, &receive_})
    if (side->buffer) side->buffer->free_types();
  if (op_ != MPI_OP_NULL && agreed_.reduction->function != nullptr) MPI_Op_free(&op_);
}

uint64_t CollectiveCall::hash() const {
  const uint64_t sent = send_.buffer ? send_.buffer->hash() : 0;
  if (!receive_.buffer || (agreed_.is(exscan) && rank_ == 0)) return sent;
  if (agreed_.in_place && agreed_.is(reduce_scatter_block, reduce_scatter))
    return receive_.buffer->hash_of_first(receive_.count);
  return mix(sent, receive_.buffer->hash());
}

}  // namespace generated
