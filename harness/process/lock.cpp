#include "process/lock.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>

#include "util/error.hpp"

namespace gpubench::process {

Descriptor try_lock(const std::string& name) {
  Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  // The leading zero byte puts the address in the abstract namespace.
  sockaddr_un address{.sun_family = AF_UNIX};
  ("gpubench " + name).copy(&address.sun_path[1], sizeof address.sun_path - 1);
  if (::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0)
    return socket;
  if (errno == EADDRINUSE) return Descriptor();
  throw Error("cannot take a lock: " + system_error_text());
}

Descriptor queue_for_lock(const std::string& name, const std::function<void()>& wait) {
  // Each place is a lock that is kept until the next one is had, so nobody can overtake.
  constexpr int places = 64;
  Descriptor held;
  for (int place = places; place >= 0; --place) {
    const auto ahead = place == 0 ? name : name + " place " + std::to_string(place);
    auto next = try_lock(ahead);
    for (; !next; next = try_lock(ahead)) wait();
    held = std::move(next);
  }
  return held;
}

}  // namespace gpubench::process
