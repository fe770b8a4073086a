#include "base/control/sockets.hpp"

#include <fmt/format.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cstring>
#include <fstream>
#include <memory>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"

namespace colltool {
namespace {

struct LocalAddress {
  explicit LocalAddress(const std::string& name)
      : length(offsetof(sockaddr_un, sun_path) + 1 +
               name.copy(address.sun_path + 1, sizeof address.sun_path - 1)) {}
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&address); }

  sockaddr_un address{AF_UNIX, {}};
  socklen_t length;
};

void set_option(const Descriptor& socket, int level, int name, int value) {
  setsockopt(socket.get(), level, name, &value, sizeof value);
}

// Small messages must not wait, and a host that died must be noticed. Local sockets ignore all this.
void tune(const Descriptor& socket) {
  set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
  set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, 60);
}

// The first socket for one of the host's addresses on which `use` succeeds.
Descriptor first_usable(const std::string& host, const std::string& port, int flags, const std::string& doing,
                        bool (*use)(const Descriptor&, const addrinfo&)) {
  addrinfo wanted{};
  wanted.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (const int code = getaddrinfo(host.c_str(), port.c_str(), &wanted, &found); code != 0)
    throw Error(fmt::format("cannot {}: {}", printable(doing), gai_strerror(code)));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  int cause = 0;
  for (const addrinfo* entry = found; entry != nullptr; entry = entry->ai_next) {
    Descriptor candidate(socket(entry->ai_family, SOCK_STREAM | SOCK_CLOEXEC | flags, 0));
    if (candidate && use(candidate, *entry)) return candidate;
    cause = errno;
  }
  throw Error(fmt::format("cannot {}: {}", printable(doing), std::strerror(cause)));
}

}  // namespace

Descriptor listen_locally(const std::string& name) {
  const LocalAddress address(name);
  Descriptor listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (bind(listener.get(), address.get(), address.length) != 0 || listen(listener.get(), SOMAXCONN) != 0)
    throw Error(fmt::format("cannot open the control socket: {}", std::strerror(errno)));
  return listener;
}

Descriptor listen_on_network(const std::string& address) {
  if (address.empty()) {
    const bool has_ipv6 = static_cast<bool>(Descriptor(socket(AF_INET6, SOCK_STREAM, 0)));
    return listen_on_network(has_ipv6 ? "::" : "0.0.0.0");
  }
  return first_usable(address, "0", SOCK_NONBLOCK, fmt::format("listen on '{}'", address),
                      [](const Descriptor& listener, const addrinfo& entry) {
                        set_option(listener, IPPROTO_IPV6, IPV6_V6ONLY, 0);
                        return bind(listener.get(), entry.ai_addr, entry.ai_addrlen) == 0 &&
                               listen(listener.get(), SOMAXCONN) == 0;
                      });
}

std::string port_of(const Descriptor& listener) {
  sockaddr_storage storage{};
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t length = sizeof storage;
  std::array<char, NI_MAXSERV> port{};
  getsockname(listener.get(), address, &length);
  getnameinfo(address, length, nullptr, 0, port.data(), port.size(), NI_NUMERICSERV);
  return port.data();
}

Descriptor connect_over_network(const std::string& host, const std::string& port) {
  return first_usable(host, port, 0,
                      fmt::format("reach pset-run on {} at port {} (see its --listen)", host, port),
                      [](const Descriptor& socket, const addrinfo& entry) {
                        tune(socket);
                        set_option(socket, IPPROTO_TCP, TCP_SYNCNT, 4);  // about half a minute
                        return connect(socket.get(), entry.ai_addr, entry.ai_addrlen) == 0;
                      });
}

Descriptor accept_connection(const Descriptor& listener) {
  Descriptor socket(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
  if (socket) tune(socket);
  return socket;
}

Descriptor connect_locally(const std::string& name) {
  const LocalAddress address(name);
  Descriptor local(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const timeval patience{10, 0};  // for a listener whose queue is full
  setsockopt(local.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  int result = 0;
  do result = connect(local.get(), address.get(), address.length);
  while (result != 0 && errno == EINTR);
  return result == 0 && own_peer(local) ? std::move(local) : Descriptor();
}

std::optional<pid_t> own_peer(const Descriptor& socket) {
  ucred peer{};
  socklen_t length = sizeof peer;
  if (getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &length) != 0 || peer.uid != geteuid())
    return {};
  return peer.pid;
}

std::vector<std::string> local_sockets(const std::string& prefix) {
  std::set<std::string> names;
  std::ifstream table("/proc/net/unix");
  if (!table) throw Error("cannot look for jobs, since /proc/net/unix is unreadable");
  for (std::string line; std::getline(table, line);) {
    if (const size_t at = line.find(" @" + prefix); at != std::string::npos)
      names.insert(line.substr(at + 2));
  }
  return {names.begin(), names.end()};
}

std::string random_token() {
  std::array<uint64_t, 2> bits{};
  if (getrandom(bits.data(), sizeof bits, 0) != sizeof bits)
    throw Error(fmt::format("cannot get random bytes: {}", std::strerror(errno)));
  return fmt::format("{:016x}{:016x}", bits[0], bits[1]);
}

}  // namespace colltool
