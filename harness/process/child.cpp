#include "process/child.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/version.hpp>
#include <csignal>
#include <cstring>
#include <mutex>

#define BOOST_PROCESS_USE_STD_FS
#if BOOST_VERSION >= 108600
#include <boost/process/v1/args.hpp>
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/exe.hpp>
#include <boost/process/v1/extend.hpp>
namespace bp = boost::process::v1;
#else
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
namespace bp = boost::process;
#endif

#include "model/job.hpp"
#include "process/interrupt.hpp"
#include "util/environment.hpp"
#include "util/error.hpp"

namespace gpubench::process {
namespace {

constexpr std::size_t max_kept_bytes = std::size_t{32} << 20;
constexpr double term_grace_ns = 500 * millisecond;
// A process inside a hung driver call can outlast KILL, and must not hang us too.
constexpr double kill_grace_ns = 10 * second;

/// Connects `ours` to a new descriptor for the child, numbered above those that it must become.
/// A socket stands in for a pipe where we write, as it can be written to without SIGPIPE.
Descriptor connect(Descriptor& ours, bool we_write) {
  std::array<int, 2> ends{};
  const int failed = we_write ? ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data())
                              : ::pipe2(ends.data(), O_CLOEXEC);
  if (failed != 0) throw Error("cannot make a pipe: " + system_error_text());
  ours = Descriptor(ends[0]);
  const Descriptor theirs(ends[1]);
  if (!we_write) ::fcntl(ours.get(), F_SETFL, O_NONBLOCK);
  return Descriptor(::fcntl(theirs.get(), F_DUPFD_CLOEXEC, event_descriptor + 1));
}

/// Ours, with the command's own in their place.
Strings variables_of(const Command& command) {
  Strings variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!command.environment.contains(std::string(*entry, std::strcspn(*entry, "="))))
      variables.emplace_back(*entry);
  }
  for (const auto& [name, value] : command.environment) variables.push_back(name + "=" + value);
  return variables;
}

std::vector<char*> as_c_list(Strings& words) {
  std::vector<char*> list;
  for (auto& word : words) list.push_back(word.data());
  list.push_back(nullptr);
  return list;
}

fs::path locate(const Command& command) {
  const auto& name = command.argv.at(0);
  const auto program = find_program(mentions(name, "/") ? (command.folder / name).string() : name);
  if (program.empty()) throw Error(fmt::format("cannot start {}: no such program", name));
  return fs::absolute(program);
}

}  // namespace

std::string Exit::describe() const {
  if (signal == 0) return fmt::format("exit status {}", code);
  return fmt::format("signal {} ({})", signal, ::strsignal(signal));
}

Child::Child(const Command& command, Output output) {
  std::string program = locate(command);
  const auto input = connect(input_, true);
  const auto events = connect(events_.pipe, false);
  const auto out = connect(output_.pipe, false);
  const auto err = output == Output::errors_apart ? connect(errors_.pipe, false) : Descriptor();
  // Boost rewrites arguments that hold quotes, and reads past the end of short variables, so the
  // child gets our own lists instead.
  auto variables = variables_of(command);
  auto environment = as_c_list(variables);
  Strings words = command.argv;
  words[0] = program;
  auto argv = as_c_list(words);

  const int parent = ::getpid();
  const auto in_child = [&](auto& executor) {
    executor.cmd_line = argv.data();
    executor.env = environment.data();
    ::setpgid(0, 0);
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (::getppid() != parent) ::_exit(EXIT_FAILURE);
    if (!command.folder.empty() && ::chdir(command.folder.c_str()) != 0) ::_exit(EXIT_FAILURE);
    ::dup2(input.get(), STDIN_FILENO);
    ::dup2(events.get(), event_descriptor);
    ::dup2(out.get(), STDOUT_FILENO);
    ::dup2(err ? err.get() : out.get(), STDERR_FILENO);
  };
  try {
    // Boost's pipe for errors is briefly inheritable, and must not reach another thread's child.
    static std::mutex spawning;
    const std::lock_guard lock(spawning);
    bp::child child(bp::exe = program, bp::extend::on_exec_setup = in_child);
    pid_ = child.id();
    child.detach();
  } catch (const std::system_error& error) {
    throw Error(fmt::format("cannot start {}: {}", program, error.code().message()));
  }
  exit_notice_ = Descriptor(static_cast<int>(::syscall(SYS_pidfd_open, pid_, 0)));
}

Child::~Child() { stop(); }

void Child::send(std::string_view input, bool more) {
  // A child that has died shows when it is next read from.
  while (!input.empty()) {
    const auto sent = ::send(input_.get(), input.data(), input.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) break;
    if (sent > 0) input.remove_prefix(static_cast<std::size_t>(sent));
  }
  if (!more) input_ = Descriptor();
}

bool Child::drain(Stream& stream) {
  if (!stream.pipe) return false;
  std::array<char, 65536> block;
  const auto count = ::read(stream.pipe.get(), block.data(), block.size());
  if (count == 0) stream.pipe = Descriptor();
  if (count <= 0) return false;
  if (stream.text.size() > max_kept_bytes) stream.text.erase(0, max_kept_bytes / 2);
  stream.text.append(block.data(), static_cast<std::size_t>(count));
  return true;
}

void Child::pump(double deadline_ns) {
  std::array<pollfd, 4> watched{{{events_.pipe.get(), POLLIN, 0},
                                 {output_.pipe.get(), POLLIN, 0},
                                 {errors_.pipe.get(), POLLIN, 0},
                                 {exit_notice_.get(), POLLIN, 0}}};
  const double longest_ms = exit_notice_ ? 50 : 2;
  const double wait_ms = std::clamp((deadline_ns - now_ns()) / millisecond + 1, 0.0, longest_ms);
  ::poll(watched.data(), watched.size(), static_cast<int>(wait_ms));

  // End-of-file is no sign of exit, nor the reverse: a grandchild can hold a pipe open. The child
  // stays unreaped until its group is killed, so that its id cannot belong to another by then.
  siginfo_t info{};
  if (::waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOHANG | WNOWAIT) != 0) {
    exit_ = Exit{.code = EXIT_FAILURE};
  } else if (info.si_pid == pid_) {
    ::kill(-pid_, SIGKILL);
    ::waitpid(pid_, nullptr, 0);
    exit_ =
        info.si_code == CLD_EXITED ? Exit{.code = info.si_status} : Exit{.signal = info.si_status};
  }
  for (auto* stream : {&events_, &output_, &errors_}) {
    for (int blocks = 0; blocks < 32 && drain(*stream);) ++blocks;
  }
}

std::optional<std::string> Child::read_line(double deadline_ns) {
  for (bool late = false;;) {
    check_interrupt();
    if (const auto end = events_.text.find('\n'); end != std::string::npos) {
      auto line = events_.text.substr(0, end);
      events_.text.erase(0, end + 1);
      return line;
    }
    if (exit_ || late) return std::nullopt;
    late = now_ns() >= deadline_ns;
    pump(deadline_ns);
  }
}

std::optional<Exit> Child::wait(double deadline_ns) {
  for (bool late = false; !exit_ && !late;) {
    check_interrupt();
    late = now_ns() >= deadline_ns;
    pump(deadline_ns);
  }
  return exit_;
}

void Child::stop() {
  for (const auto& [signal, grace_ns] :
       {std::pair{SIGTERM, term_grace_ns}, {SIGKILL, kill_grace_ns}}) {
    if (!exit_) ::kill(-pid_, signal);
    for (const double end = now_ns() + grace_ns; !exit_ && now_ns() < end;) pump(end);
  }
}

}  // namespace gpubench::process
