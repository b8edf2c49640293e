#pragma once

#include <map>
#include <optional>
#include <string>

#include "util/files.hpp"
#include "util/text.hpp"

namespace gpubench::process {

/// A program to start; no shell is involved.
struct Command {
  Strings argv;
  fs::path folder;                                 ///< The current one if empty.
  std::map<std::string, std::string> environment;  ///< Added to ours.
};

/// How a child ended.
struct Exit {
  int code = 0;
  int signal = 0;

  bool ok() const { return code == 0 && signal == 0; }
  /// "exit status 3", "signal 11 (Segmentation fault)".
  std::string describe() const;
};

/// A child process in a group of its own, which dies with this object and with this program.
/// Waiting throws `Interrupted` when the program is asked to stop.
class Child {
 public:
  /// What becomes of the child's standard output and error.
  enum class Output {
    logged,        ///< Both are kept, for `output()`.
    errors_apart,  ///< Standard error is kept for `errors()` instead.
  };

  /// Starts the child, with pipes on its standard input and on `event_descriptor`.
  explicit Child(const Command& command, Output output = Output::logged);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// Writes to the child's standard input, and closes it unless there is more to come.
  void send(std::string_view input, bool more = false);
  /// The next line on the event pipe; none if the child exited, or at the deadline (see `now_ns`).
  std::optional<std::string> read_line(double deadline_ns);
  /// How the child ended; none if it still runs at the deadline.
  std::optional<Exit> wait(double deadline_ns);
  /// Sends TERM to the group, then KILL.
  void stop();
  /// What the child printed; of a flood, the end.
  const std::string& output() const { return output_.text; }
  const std::string& errors() const { return errors_.text; }
  int pid() const { return pid_; }

 private:
  struct Stream {
    Descriptor pipe;
    std::string text;
  };

  /// Takes in what the pipes hold and notes an exit, waiting a little if there is neither.
  void pump(double deadline_ns);
  static bool drain(Stream& stream);

  int pid_ = 0;
  Descriptor exit_notice_;
  Descriptor input_;
  Stream events_;
  Stream output_;
  Stream errors_;
  std::optional<Exit> exit_;
};

}  // namespace gpubench::process
