// Derives the counts of a call from its buffers. Include <colltool/colltool.hpp> instead of this file.
#ifndef COLLTOOL_CXX_SIZES_HPP
#define COLLTOOL_CXX_SIZES_HPP

#include <colltool/cxx/buffer.hpp>
#include <colltool/cxx/exception.hpp>

namespace colltool::detail {

class Sizes {
 public:
  Sizes(const char* collective, MPI_Comm comm) : collective_(collective), comm_(comm) {}

  // The count of a reduction.
  MPI_Count vector(Input send, Output recv) const {
    refuse_in_place(recv);
    if (send.is_in_place()) return recv.count;
    require_operands(send, recv, send.count, send.count);
    return send.count;
  }

  MPI_Count rooted_vector(Input send, Output recv, int root) const {
    return is_root(root, send) ? vector(send, recv) : send.count;
  }

  MPI_Count prefix_vector(Input send, Output recv) const {
    return lacks_prefix(send, recv) ? send.count : vector(send, recv);
  }

  // MPI ignores rank 0's result of an exscan, yet MPICH refuses a null pointer there.
  void* prefix_data(Input send, Output recv) const {
    static std::max_align_t ignored;
    return lacks_prefix(send, recv) ? &ignored : recv.data;
  }

  // One rank's count in `whole`. `own` must be as long as `own_blocks` of those.
  template <typename Whole, typename Own>
  MPI_Count block(Whole whole, Own own, MPI_Count own_blocks = 1) const {
    refuse_in_place(whole);
    const MPI_Count ranks = peers();
    if (whole.count % ranks != 0)
      fail(std::to_string(whole.count) + " elements do not divide among " + std::to_string(ranks) + " ranks");
    require_length(own, whole.count / ranks * own_blocks, whole.type);
    return whole.count / ranks;
  }

  template <typename Whole, typename Own>
  MPI_Count rooted_block(Whole whole, Own own, int root) const {
    return is_root(root, own) ? block(whole, own) : 0;
  }

  MPI_Count scattered_block(Input send, Output recv) const {
    if (send.is_in_place()) return block(recv, send);
    refuse_in_place(recv);
    require_operands(send, recv, recv.count * peers(), recv.count);
    return recv.count;
  }

  const MPI_Count* scattered_counts(Input send, Output recv, std::span<const MPI_Count> counts) const {
    refuse_in_place(recv);
    require_one_for_each_rank(counts.size());
    MPI_Count total = 0;
    for (const MPI_Count count : counts) total += count;
    send.is_in_place() ? require_count(recv.count, total)
                       : require_operands(send, recv, total, counts[static_cast<size_t>(rank())]);
    return counts.data();
  }

  template <typename Whole>
  const MPI_Count* counts(Whole whole, const Blocks& blocks) const {
    refuse_in_place(whole);
    require_one_for_each_rank(blocks.counts.size());
    require_one_for_each_rank(blocks.offsets.size());
    for (size_t index = 0; index < blocks.counts.size(); ++index) {
      const MPI_Count count = blocks.counts[index], offset = blocks.offsets[index];
      if (count > 0 && (offset < 0 || offset > whole.count - count))
        fail("the block of rank " + std::to_string(index) + " lies outside its buffer of " +
             std::to_string(whole.count) + " elements");
    }
    return blocks.counts.data();
  }

  // The same, where `own` must be as long as this rank's block.
  template <typename Whole, typename Own>
  const MPI_Count* counts(Whole whole, const Blocks& blocks, Own own) const {
    const MPI_Count* const checked = counts(whole, blocks);
    require_length(own, checked[rank()], whole.type);
    return checked;
  }

  template <typename Whole, typename Own>
  const MPI_Count* rooted_counts(Whole whole, const Blocks& blocks, Own own, int root) const {
    return is_root(root, own) ? counts(whole, blocks, own) : nullptr;
  }

  const MPI_Count* counts(const void* whole, const TypedBlocks& blocks) const {
    if (whole == MPI_IN_PLACE) return nullptr;
    for (const size_t size : {blocks.counts.size(), blocks.offsets.size(), blocks.types.size()})
      require_one_for_each_rank(size);
    return blocks.counts.data();
  }

  // The buffers of an intercommunicator's collectives follow other rules.
  int peers() const {
    if (ask(MPI_Comm_test_inter) != 0) fail("use the C interface for an intercommunicator", MPI_ERR_COMM);
    return ask(MPI_Comm_size);
  }

 private:
  int rank() const { return ask(MPI_Comm_rank); }

  template <typename Own>
  bool is_root(int root, Own own) const {
    if (peers() > root && rank() == root) return true;
    refuse_in_place(own, "only the root may give in_place");
    return false;
  }

  bool lacks_prefix(Input send, Output recv) const {
    return !send.is_in_place() && !recv.is_in_place() && recv.count == 0 && rank() == 0;
  }

  int ask(int (*question)(MPI_Comm, int*)) const {
    int answer = 0;
    check(question(comm_, &answer));
    return answer;
  }

  [[noreturn]] void fail(const std::string& why, int code = MPI_ERR_COUNT) const {
    throw Exception(code, std::string("colltool::") + collective_ + ": " + why);
  }

  void require_count(MPI_Count given, MPI_Count needed) const {
    if (given != needed)
      fail("a buffer has " + std::to_string(given) + " elements and needs " + std::to_string(needed));
  }

  template <typename Any>
  void refuse_in_place(Any buffer, const char* why = "MPI allows no in_place for this buffer") const {
    if (buffer.is_in_place()) fail(why, MPI_ERR_BUFFER);
  }

  template <typename Own>
  void require_length(Own own, MPI_Count count, MPI_Datatype type) const {
    if (own.is_in_place()) return;
    if (own.type == type) return require_count(own.count, count);
    const MPI_Count given = bytes(own.count, own.type), needed = bytes(count, type);
    if (given != needed)
      fail("a buffer has " + std::to_string(given) + " bytes and needs " + std::to_string(needed));
  }

  static MPI_Count bytes(MPI_Count count, MPI_Datatype type) {
    MPI_Count size = 0;
    if (count != 0) check(MPI_Type_size_x(type, &size));
    return count * size;
  }

  void require_operands(Input send, Output recv, MPI_Count send_count, MPI_Count recv_count) const {
    require_count(send.count, send_count);
    require_count(recv.count, recv_count);
    if (send.type != recv.type && recv_count != 0) fail("the two buffers must have one type", MPI_ERR_TYPE);
  }

  void require_one_for_each_rank(size_t entries) const {
    if (const int ranks = peers(); entries != static_cast<size_t>(ranks))
      fail("a list of blocks has " + std::to_string(entries) + " entries for " + std::to_string(ranks) +
           " ranks");
  }

  const char* collective_;
  MPI_Comm comm_;
};

inline MPI_Datatype operand_type(Input send, Output recv) {
  return send.is_in_place() ? recv.type : send.type;
}

}  // namespace colltool::detail
#endif
