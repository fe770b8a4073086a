#include "base/control/channel.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "base/error.hpp"
#include "base/text.hpp"

namespace colltool {
namespace {

Message decode(std::string_view line) {
  Message message(1);
  for (size_t at = 0; at < line.size(); ++at) {
    if (line[at] == ' ') {
      message.emplace_back();
    } else if (line[at] != '\\') {
      message.back() += line[at];
    } else {
      const size_t which = ++at < line.size() ? std::string_view("sn\\").find(line[at]) : std::string::npos;
      if (which == std::string::npos) throw Error("a message has a bad escape");
      message.back() += " \n\\"[which];
    }
  }
  return message;
}

// False only after the time-out.
bool await(int socket, short event, int timeout_ms) {
  pollfd watch{socket, event, 0};
  return poll(&watch, 1, timeout_ms) != 0;
}

}  // namespace

const std::string& word_at(const Message& message, size_t index) {
  if (index >= message.size()) throw Error("a message is too short");
  return message[index];
}

int integer_at(const Message& message, size_t index, int lowest, int highest) {
  const std::optional<int64_t> value = parse_integer(word_at(message, index));
  if (!value || *value < lowest || *value > highest)
    throw Error(fmt::format("word {} of a message is no number from {} to {}", index, lowest, highest));
  return static_cast<int>(*value);
}

std::vector<int> ranks_from(const Message& message, size_t index) {
  std::vector<int> ranks;
  for (; index < message.size(); ++index) ranks.push_back(integer_at(message, index, 0, most_processes - 1));
  return ranks;
}

Message with_ranks(Message message, const std::vector<int>& ranks) {
  for (int rank : ranks) message.push_back(std::to_string(rank));
  return message;
}

RankLists rank_lists_from(const Message& message, size_t index) {
  const std::vector<int> all = ranks_from(message, index + 1);
  const auto middle = all.begin() + integer_at(message, index, 0, static_cast<int>(all.size()));
  return {{all.begin(), middle}, {middle, all.end()}};
}

Message with_rank_lists(Message message, const RankLists& lists) {
  message.push_back(std::to_string(lists.first.size()));
  return with_ranks(with_ranks(std::move(message), lists.first), lists.second);
}

void Channel::post(const Message& message) {
  for (const std::string& word : message) {
    for (char c : word) {
      if (c == ' ' || c == '\n' || c == '\\') unsent_ += '\\';
      unsent_ += c == ' ' ? 's' : c == '\n' ? 'n' : c;
    }
    unsent_ += &word == &message.back() ? '\n' : ' ';
  }
  flush();
}

void Channel::flush() {
  while (!unsent_.empty()) {
    const ssize_t sent = ::send(socket_.get(), unsent_.data(), unsent_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent < 0 && (errno == EAGAIN || errno == EINTR)) break;
    unsent_.erase(0, sent < 0 ? std::string::npos : sent);  // A lost peer shows in receive().
  }
  // A peer that never reads must not fill our memory.
  if (unsent_.size() > 4 * longest_message_bytes) shutdown(socket_.get(), SHUT_RDWR);
}

void Channel::send(const Message& message) {
  for (post(message); has_unsent(); flush()) await(socket_.get(), POLLOUT, -1);
}

std::optional<Message> Channel::receive(int timeout_ms) {
  while (open_) {
    const size_t end = unread_.find('\n');
    if ((end == std::string::npos ? unread_.size() : end) > limit_bytes_)
      throw Error(fmt::format("a message is longer than {} bytes", limit_bytes_));
    if (end != std::string::npos) {
      const std::string line = unread_.substr(0, end);
      unread_.erase(0, end + 1);
      return decode(line);
    }
    if (timeout_ms != 0 && !await(socket_.get(), POLLIN, timeout_ms)) break;
    std::array<char, 4096> bytes;
    const ssize_t count = recv(socket_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
    if (count > 0) {
      unread_.append(bytes.data(), count);
    } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
      open_ = false;
    } else if (timeout_ms == 0) {
      break;
    }
  }
  return std::nullopt;
}

}  // namespace colltool
