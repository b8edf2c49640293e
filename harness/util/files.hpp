#pragma once

#include <ctime>
#include <filesystem>
#include <limits>
#include <string>
#include <string_view>
#include <utility>

namespace gpubench {
namespace fs = std::filesystem;

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();
  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

/// A private folder that is removed with all that it holds.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const fs::path& parent = fs::temp_directory_path());
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();
  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

/// The system's words for `errno`.
std::string system_error_text();
/// Writes all the bytes, or returns false with `errno` set.
bool write_all(int fd, std::string_view bytes);
/// Why a file that starts so is only a stand-in for its content; empty if it is the content.
std::string why_placeholder(std::string_view start);
/// The bytes of a file; an `InputError` if it cannot be read, is over the limit or is a Git LFS
/// pointer.
std::string read_bytes(const fs::path& path,
                       std::size_t limit = std::numeric_limits<std::size_t>::max());
/// The bytes of a file, or none if it cannot be read.
std::string read_if_present(const fs::path& path);
/// Enough of a file to tell its kind.
std::string first_bytes(const fs::path& file);
/// A file that a person may have saved, as UTF-8; refuses merge conflicts.
std::string read_text(const fs::path& path, std::size_t limit);
/// Makes the file's folder, and fails now if writing the file later would.
void ensure_writable(const fs::path& path);
/// Replaces a file so that it is always either the old or the new one, whole.
void write_atomically(const fs::path& path, std::string_view bytes);
/// Removes what killed writers left in a folder. No other may be at work there.
void remove_unfinished_writes(const fs::path& folder);
/// Opens a file to be written from its start. One of our own descriptors, such as /dev/stdout, is
/// added to instead, whatever it was redirected to.
Descriptor open_output(const fs::path& path);

/// Whether a path is a device, a pipe or one of our descriptors, which must not be replaced.
bool is_special(const fs::path& path);

/// Writes a scratch file, with no such promise.
void write_file(const fs::path& path, std::string_view bytes);
/// Changes whenever a file does; unlike the modification time, no program can set it back.
std::string stamp_of(const fs::path& path);
/// One of a file's times, in a form that can be compared.
inline auto instant(const timespec& time) { return std::pair(time.tv_sec, time.tv_nsec); }
/// The absolute path with its links resolved, as far as it exists.
fs::path resolved(const fs::path& path);

/// Whether a path is a folder or lies within it, by their names alone.
bool is_below(const fs::path& path, const fs::path& folder);

/// Whether two paths name one file, which need not exist.
bool is_same_file(const fs::path& one, const fs::path& other);
/// The git work tree that holds a folder; empty if none does.
fs::path work_tree_of(const fs::path& folder);
/// The path relative to the current folder if it lies below it, else absolute.
std::string display_path(const fs::path& path);

}  // namespace gpubench
