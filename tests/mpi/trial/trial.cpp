#include "trial.hpp"

#include <algorithm>
#include <cstring>

namespace conformance {
namespace {

using enum Collective;

bool is_scatter(Collective c) { return c == scatter || c == scatterv; }
bool is_alltoall(Collective c) { return c >= alltoall && c <= alltoallw; }
bool is_reduce_scatter(Collective c) { return c >= reduce_scatter_block; }
bool sends_to_each(Collective c) { return is_scatter(c) || is_alltoall(c) || is_reduce_scatter(c); }
bool receives_from_each(Collective c) { return c >= gather && c <= alltoallw && !is_scatter(c); }
bool has_displacements(Collective c) {
  return c == gatherv || c == scatterv || c == allgatherv || c == alltoallv || c == alltoallw;
}

// right = left op right, for one element whose scalars are `step` apart.
void combine(const uint32_t* left, uint32_t* right, int64_t step, bool is_matrix) {
  if (!is_matrix) return void(*right += *left);
  const uint32_t a = right[0], b = right[step], c = right[2 * step], d = right[3 * step];
  right[0] = left[0] * a + left[step] * c;
  right[step] = left[0] * b + left[step] * d;
  right[2 * step] = left[2 * step] * a + left[3 * step] * c;
  right[3 * step] = left[2 * step] * b + left[3 * step] * d;
}

// Takes the layout from the datatype, which therefore has to be alive and the right one.
void user_function(void* left, void* right, int* count, MPI_Datatype* type) {
  MPI_Aint lower = 0, extent = 0, start = 0, span = 0;
  int bytes = 0;
  MPI_Type_get_extent(*type, &lower, &extent);
  MPI_Type_get_true_extent(*type, &start, &span);
  MPI_Type_size(*type, &bytes);
  for (int index = 0; index < *count; ++index) {
    const auto element = [&](void* base) {
      return reinterpret_cast<uint32_t*>(reinterpret_cast<MPI_Aint>(base) + start + index * extent);
    };
    combine(element(left), element(right), (span / 4 - 1) / 3, bytes > 4);
  }
}

}  // namespace

Trial::Trial(const Spec& given) : spec(given) {
  const Collective c = spec.collective;
  MPI_Comm_rank(spec.comm, &rank_);
  MPI_Comm_size(spec.comm, &ranks_);
  const bool is_root = rank_ == spec.root;
  sends_ = c != barrier && (is_root || (c != bcast && !is_scatter(c)));
  receives_ = c != barrier && (is_root || (c != gather && c != gatherv && c != reduce));
  in_place_ = c == bcast || (spec.in_place && sends_ && receives_);
  if (is_reduction(c)) spec.send_layout = spec.recv_layout;
  // One type cannot hold the addresses of two buffers.
  if (is_reduction(c) && !in_place_ && spec.recv_layout == Layout::bottom)
    spec.send_layout = spec.recv_layout = Layout::strided;

  if (sends_) send_blocks_ = lay_out(sends_to_each(c), true, spec.send_layout, send_buffer_);
  if (in_place_ && is_reduce_scatter(c)) lay_out(true, true, spec.recv_layout, recv_buffer_);
  if (receives_) recv_blocks_ = lay_out(receives_from_each(c), false, spec.recv_layout, recv_buffer_);
  if (sends_ && (!in_place_ || is_scatter(c))) describe(send, *send_buffer_, send_blocks_);
  if (receives_ && !(in_place_ && is_scatter(c))) describe(recv, *recv_buffer_, recv_blocks_);
  if (in_place_ && c != bcast) (is_scatter(c) ? recv : send).buffer = MPI_IN_PLACE;
  if (is_reduction(c)) {  // The count and the type are on the sending side.
    void* const address = send.buffer;
    describe(send = {}, in_place_ ? *recv_buffer_ : *send_buffer_, send_blocks_);
    send.buffer = address;
    if (!receives_) recv.buffer = address;
  }
  refill(spec.seed);
}

MPI_User_function* Trial::function() const {
  return spec.element == Element::matrix || spec.has_user_sum ? user_function : nullptr;
}

int64_t Trial::count_between(int from, int to) const {
  const Collective c = spec.collective;
  if (!has_displacements(c) && c != reduce_scatter) return spec.count;
  const int pair = !is_alltoall(c) ? (sends_to_each(c) ? to : from)
                   : spec.in_place ? std::min(from, to) * ranks_ + std::max(from, to)
                                   : from * ranks_ + to;
  const int64_t choices[] = {spec.count, 0, spec.count, spec.count / 3, std::min<int64_t>(spec.count, 1)};
  return choices[mix(spec.count + spec.root, pair) % 5];
}

// Blocks with displacements lie in reverse order, with gaps.
Trial::Blocks Trial::lay_out(bool for_each_rank, bool is_sending, Layout layout,
                             std::optional<Buffer>& buffer) const {
  const bool is_scattered = for_each_rank && has_displacements(spec.collective);
  Blocks blocks(for_each_rank ? ranks_ : 1);
  int64_t end = 0;
  for (size_t turn = 0; turn < blocks.size(); ++turn) {
    const int peer = static_cast<int>(is_scattered ? blocks.size() - 1 - turn : turn);
    blocks[peer] = {end, is_sending ? count_between(rank_, peer) : count_between(peer, rank_)};
    end += blocks[peer].count + (is_scattered ? 1 : 0);
  }
  if (!buffer) buffer.emplace(spec.element, layout, end);
  return blocks;
}

MPI_Datatype Trial::block_type(const Buffer& buffer, int64_t count) {
  MPI_Datatype packed{}, &type = block_types_.emplace_back();
  MPI_Type_contiguous(static_cast<int>(count), buffer.type(), &packed);
  MPI_Type_create_resized(packed, 0, count * buffer.extent(), &type);
  MPI_Type_free(&packed);
  MPI_Type_commit(&type);
  return type;
}

void Trial::describe(Side& side, Buffer& buffer, const Blocks& blocks) {
  const Collective c = spec.collective;
  const bool is_whole = spec.as_one_element && !is_reduction(c) && !has_displacements(c);
  side.buffer = buffer.address();
  side.count = is_whole ? 1 : blocks[0].count;
  side.type = is_whole ? block_type(buffer, blocks[0].count) : buffer.type();
  for (const Block& block : blocks) {
    const bool has_own_type = c == alltoallw && spec.as_one_element && side.types.size() % 2 == 1;
    side.types.push_back(has_own_type ? block_type(buffer, block.count) : buffer.type());
    side.counts.push_back(has_own_type ? 1 : block.count);
    side.displacements.push_back(block.first * (c == alltoallw ? buffer.extent() : 1));
  }
  side.narrow_counts.assign(side.counts.begin(), side.counts.end());
  side.narrow_displacements.assign(side.displacements.begin(), side.displacements.end());
}

void Trial::free_types() {
  for (MPI_Datatype& type : block_types_) MPI_Type_free(&type);
  block_types_.clear();
  if (send_buffer_) send_buffer_->free_type();
  if (recv_buffer_) recv_buffer_->free_type();
}

std::vector<uint32_t> Trial::input(int from, int to) const {
  std::vector<uint32_t> scalars(count_between(from, to) * scalars_in(spec.element));
  const uint32_t stream = mix(mix(spec.seed, from), sends_to_each(spec.collective) ? to : 0);
  for (size_t index = 0; index < scalars.size(); ++index) scalars[index] = mix(stream, index);
  // Odd determinants, so that no product forgets a factor.
  for (size_t index = 0; spec.element == Element::matrix && index < scalars.size(); index += 4) {
    scalars[index] |= 1;
    scalars[index + 1] &= ~1U;
    scalars[index + 3] |= 1;
  }
  return scalars;
}

std::vector<uint32_t> Trial::reduced() const {
  const int last = spec.collective == scan ? rank_ : spec.collective == exscan ? rank_ - 1 : ranks_ - 1;
  std::vector<uint32_t> result = input(last, rank_);
  for (int from = last - 1; from >= 0; --from) {
    const std::vector<uint32_t> left = input(from, rank_);
    for (size_t index = 0; index < result.size(); index += scalars_in(spec.element))
      combine(&left[index], &result[index], 1, spec.element == Element::matrix);
  }
  return result;
}

void Trial::refill(uint32_t seed) {
  spec.seed = seed;
  const Collective c = spec.collective;
  if (send_buffer_) send_buffer_->clear();
  if (recv_buffer_) recv_buffer_->clear();
  const bool uses_recv = in_place_ && !is_scatter(c);
  for (int to = 0; to < static_cast<int>(send_blocks_.size()); ++to) {
    const Block block =
        !uses_recv || !receives_from_each(c) ? send_blocks_[to] : recv_blocks_[is_alltoall(c) ? to : rank_];
    (uses_recv ? recv_buffer_ : send_buffer_)->put_input(block.first, block.count, input(rank_, to).data());
  }
}

std::string Trial::mistake() {
  const Collective c = spec.collective;
  if (in_place_ && is_reduce_scatter(c))
    recv_buffer_->expect_anything(0, send_blocks_.back().first + send_blocks_.back().count);
  for (int from = 0; from < static_cast<int>(recv_blocks_.size()); ++from) {
    const auto [first, count] = recv_blocks_[from];
    if (c == exscan && rank_ == 0) {
      recv_buffer_->expect_anything(first, count);
    } else if (is_reduction(c)) {
      recv_buffer_->expect(first, count, reduced().data());
    } else if (!(in_place_ && is_scatter(c))) {
      recv_buffer_->expect(first, count, input(receives_from_each(c) ? from : spec.root, rank_).data());
    }
  }
  if (std::string wrong = recv_buffer_ ? recv_buffer_->difference() : ""; !wrong.empty())
    return "in the receive buffer, " + wrong;
  if (std::string wrong = send_buffer_ ? send_buffer_->difference() : ""; !wrong.empty())
    return "in the send buffer, " + wrong;
  return "";
}

std::string Trial::description() const {
  constexpr const char* layouts[] = {"plain", "strided", "bottom", "backwards"};
  constexpr const char* elements[] = {" bytes", " words", " matrices"};
  return std::string(collective_names[static_cast<int>(spec.collective)]) + (spec.is_wide ? "_c" : "") +
         " of " + std::to_string(spec.count) + elements[static_cast<int>(spec.element)] + ", rank " +
         std::to_string(rank_) + " of " + std::to_string(ranks_) + ", root " + std::to_string(spec.root) +
         ", " + layouts[static_cast<int>(spec.send_layout)] + " to " +
         layouts[static_cast<int>(spec.recv_layout)] + (spec.in_place ? ", in place" : "") +
         (spec.has_user_sum ? ", user's sum" : "") + (spec.as_one_element ? ", as one element" : "");
}

}  // namespace conformance
