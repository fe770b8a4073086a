// The private protocol between pset-run and its clients: one message a line, of escaped words.
//
//   process    hello TOKEN INDEX        its rank at launch, or -1 if it was spawned
//              at MEETING CALL          is in that nonblocking adapt call, and waits for `pass` or `meet`
//              return                   pool: it has left, and is a spare again
//              finished                 pool: would end MPI now, and waits for `finalize` or `postpone`
//              postponed                pool: will end MPI at its exit
//              finalizing, ended        before and after MPI_Finalize
//   rank 0     request KEY VALUE...     the info; `update` also withdraws an offer that is not yet taken
//              times SECONDS COUNT      spent between adapt calls
//              ask                      wants `offer` or `none`
//              try                      likewise, or `later` if those would take time
//              take COUNT LEAVER... MEMBER...    pool: wake the spares for this communicator
//              done SIZE FAILURE LEAVER...       the end of a change; the sender is rank 0 from now on
//              close                    no more changes
//   scheduler  welcome BACKEND RANKS STEPS JOB FOLDER PROGRAM WORD...    the words start a process
//              offer UPDATES ADD COUNT JOINER... LEAVER..., none, invalid
//              news EPOCH MEETING, pass, meet EPOCH CALL     to all ranks; EPOCH counts the `done`s
//              join POSITION COUNT LEAVER... MEMBER...       to a spare; it is the POSITIONth to join
//              cancel, dismiss                               likewise
//              release                              pool: all may enter MPI_Finalize
//   owner      status, resize JOB SIZE    answered by `job ...` lines, then `ok` or `refused WHY`
//
// COUNT is the length of the list after it. An offer's leavers are ranks of the job; all other lists have the
// ranks at launch of a pool's processes.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/descriptor.hpp"

namespace colltool {

enum class Backend { pool, spawn };
inline const char* name_of(Backend backend) { return backend == Backend::pool ? "pool" : "spawn"; }

using Message = std::vector<std::string>;

inline constexpr int most_processes = 65536;
inline constexpr size_t longest_message_bytes = size_t{1} << 20;

inline constexpr const char* socket_variable = "_COLLTOOL_PSET_SOCKET";
inline constexpr const char* address_variable = "_COLLTOOL_PSET_ADDRESS";  // "HOST PORT"
inline constexpr const char* token_variable = "_COLLTOOL_PSET_TOKEN";

// These throw Error if the word is missing or unfit.
const std::string& word_at(const Message& message, size_t index);
int integer_at(const Message& message, size_t index, int lowest, int highest);
std::vector<int> ranks_from(const Message& message, size_t index);
Message with_ranks(Message message, const std::vector<int>& ranks);
// As COUNT FIRST... SECOND...
using RankLists = std::pair<std::vector<int>, std::vector<int>>;
RankLists rank_lists_from(const Message& message, size_t index);
Message with_rank_lists(Message message, const RankLists& lists);

// Messages over a connected stream socket.
class Channel {
 public:
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  int descriptor() const { return socket_.get(); }
  // False once the peer has gone and all that it sent has been read.
  bool is_open() const { return open_; }
  bool has_unsent() const { return !unsent_.empty(); }
  void limit_messages_to(size_t bytes) { limit_bytes_ = bytes; }

  // Never blocks: what the socket does not take waits for flush().
  void post(const Message& message);
  void flush();
  // Blocks until all is sent, or the peer has gone.
  void send(const Message& message);

  // The next message, or none after the time-out (negative: no limit) or at the end of the stream.
  // Throws Error for a malformed one.
  std::optional<Message> receive(int timeout_ms);

 private:
  Descriptor socket_;
  std::string unread_;
  std::string unsent_;
  size_t limit_bytes_ = longest_message_bytes;
  bool open_ = true;
};

}  // namespace colltool
