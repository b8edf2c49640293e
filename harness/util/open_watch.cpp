#include "util/open_watch.hpp"

#include <sys/inotify.h>
#include <unistd.h>

#include <cerrno>

#include "util/error.hpp"

namespace gpubench {

OpenWatch::OpenWatch(const Strings& files)
    : events_(files.empty() ? -1 : ::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
  for (const auto& file : files) {
    const int watch = ::inotify_add_watch(events_.get(), file.c_str(), IN_OPEN | IN_ONESHOT);
    if (watch < 0 && errno == ENOENT) continue;
    if (watch < 0) {
      throw Error("cannot watch whether the baseline revision reads " + file +
                  "; raise the limits in /proc/sys/fs/inotify");
    }
    files_[watch] = file;
  }
}

Strings OpenWatch::opened() const {
  Strings found;
  // The event of a watched file carries no name, so all have one size.
  inotify_event event{};
  while (!files_.empty() && ::read(events_.get(), &event, sizeof event) > 0) {
    if ((event.mask & IN_OPEN) != 0) found.push_back(files_.at(event.wd));
  }
  return found;
}

}  // namespace gpubench
