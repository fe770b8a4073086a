// Local sockets are in Linux's abstract namespace, so none can be left behind.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "base/descriptor.hpp"

namespace colltool {

// Listeners do not block. These throw Error.
Descriptor listen_locally(const std::string& name);
// On a free port of this address; "" stands for all addresses.
Descriptor listen_on_network(const std::string& address);
std::string port_of(const Descriptor& listener);
Descriptor connect_over_network(const std::string& host, const std::string& port);

// None if nobody is waiting, and errno tells why.
Descriptor accept_connection(const Descriptor& listener);
// None if there is no such socket, or if it is another user's.
Descriptor connect_locally(const std::string& name);
// The process at the other end of a local socket, if it is this user's.
std::optional<pid_t> own_peer(const Descriptor& socket);
// The names of this host's local sockets that start so.
std::vector<std::string> local_sockets(const std::string& prefix);

// 32 hexadecimal digits that nobody can guess.
std::string random_token();

}  // namespace colltool
