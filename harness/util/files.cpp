#include "util/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <boost/endian/conversion.hpp>
#include <boost/locale/encoding_utf.hpp>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <optional>

#include "util/error.hpp"
#include "util/quantities.hpp"
#include "util/text.hpp"

namespace gpubench {
namespace {

[[noreturn]] void cannot(std::string_view verb, const fs::path& path, const std::string& why) {
  throw InputError(fmt::format("cannot {} {}: {}", verb, display_path(path), why));
}

/// Text as UTF-8, by its byte-order mark.
std::string decode(std::string bytes) {
  if (bytes.starts_with("\xFE\xFF") || bytes.starts_with("\xFF\xFE")) {
    std::u16string units(bytes.size() / 2, u'\0');
    bytes.copy(reinterpret_cast<char*>(units.data()), 2 * units.size());
    if (units[0] != u'\uFEFF') {
      for (auto& unit : units) boost::endian::endian_reverse_inplace(unit);
    }
    bytes = boost::locale::conv::utf_to_utf<char>(units);
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  return bytes;
}

/// The descriptor of ours that a path names, or whose file is standard output or error.
std::optional<int> own_descriptor(const fs::path& path) {
  std::error_code error;
  auto at = fs::absolute(path);
  for (int links = 0; links < 40 && !error; ++links) {
    if (is_same_file(at.parent_path(), "/proc/self/fd")) {
      if (const auto number = parse_double(at.filename().string()))
        return static_cast<int>(*number);
    }
    at = at.parent_path() / fs::read_symlink(at, error);
  }
  for (const int standard : {STDOUT_FILENO, STDERR_FILENO}) {
    const auto ours = fmt::format("/proc/self/fd/{}", standard);
    if (fs::is_regular_file(path, error) && fs::equivalent(path, ours, error)) return standard;
  }
  return std::nullopt;
}

/// A symbolic link stays a link: the file behind it is the one to replace.
fs::path real_target(const fs::path& path) {
  std::error_code error;
  auto target = fs::weakly_canonical(fs::absolute(path), error);
  if (error) cannot("write", path, error.message());
  return target;
}

}  // namespace

Descriptor::~Descriptor() {
  if (fd_ >= 0) ::close(fd_);
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  std::string name = fs::absolute(parent / "gpubench-XXXXXX");
  if (::mkdtemp(name.data()) == nullptr) {
    throw Error(
        fmt::format("cannot make a folder in {}: {}", parent.string(), system_error_text()));
  }
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string system_error_text() { return std::generic_category().message(errno); }

bool write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto written = ::write(fd, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

std::string why_placeholder(std::string_view start) {
  return start.starts_with("version https://git-lfs")
             ? "it is a Git LFS pointer; run `git lfs pull` to fetch the file"
             : "";
}

std::string read_bytes(const fs::path& path, std::size_t limit) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) cannot("read", path, system_error_text());
  const auto check_size = [&](std::size_t size) {
    if (size <= limit) return;
    cannot("read", path, "it is over the limit of " + format_bytes(static_cast<double>(limit)));
  };
  std::string bytes;
  if (struct stat status{}; ::fstat(file.get(), &status) == 0 && S_ISREG(status.st_mode)) {
    check_size(static_cast<std::size_t>(status.st_size));
    bytes.reserve(static_cast<std::size_t>(status.st_size));
  }
  std::array<char, 65536> block;
  for (;;) {
    const auto count = ::read(file.get(), block.data(), block.size());
    if (count == 0) break;
    if (count < 0 && errno != EINTR) cannot("read", path, system_error_text());
    if (count > 0) bytes.append(block.data(), static_cast<std::size_t>(count));
    check_size(bytes.size());
  }
  if (const auto why = why_placeholder(bytes); !why.empty()) cannot("read", path, why);
  return bytes;
}

std::string read_if_present(const fs::path& path) {
  try {
    return read_bytes(path);
  } catch (const InputError&) {
    return {};
  }
}

std::string first_bytes(const fs::path& file) {
  std::string start(8, '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  return start;
}

std::string read_text(const fs::path& path, std::size_t limit) {
  auto text = decode(read_bytes(path, limit));
  if (mentions(text.substr(0, 2), std::string_view("\0", 1)))
    cannot("read", path, "it is not UTF-8, and has no byte-order mark; save it as UTF-8");
  if (text.starts_with("<<<<<<< ") || mentions(text, "\n<<<<<<< ")) {
    cannot("read", path, "it has merge-conflict markers; resolve the conflict first");
  }
  return text;
}

void ensure_writable(const fs::path& path) {
  if (is_special(path)) return;
  const auto target = real_target(path);
  std::error_code error;
  if (fs::is_directory(target, error)) cannot("write", path, "it is a folder");
  fs::create_directories(target.parent_path(), error);
  if (error) cannot("write", path, error.message());
  if (::access(target.parent_path().c_str(), W_OK) != 0) cannot("write", path, system_error_text());
  // The superuser may fill the blocks that are kept from others.
  const auto space = fs::space(target.parent_path(), error);
  if (!error && space.capacity > 0 && (::geteuid() == 0 ? space.free : space.available) == 0)
    cannot("write", path, "the disk is full");
}

void remove_unfinished_writes(const fs::path& folder) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (glob_match(".gpubench-*.tmp", entry.path().filename().string())) fs::remove(entry, ignored);
  }
}

void write_atomically(const fs::path& path, std::string_view bytes) {
  if (is_special(path)) return write_file(path, bytes);
  ensure_writable(path);
  const auto target = real_target(path);
  const auto temporary =
      target.parent_path() / fmt::format(".gpubench-{}-{:.0f}.tmp", ::getpid(), now_ns());
  const Descriptor file(::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file) cannot("write", path, system_error_text());
  if (struct stat old{}; ::stat(target.c_str(), &old) == 0) ::fchmod(file.get(), old.st_mode);
  if (!write_all(file.get(), bytes) || ::fsync(file.get()) != 0 ||
      ::rename(temporary.c_str(), target.c_str()) != 0) {
    const auto why = system_error_text();
    ::unlink(temporary.c_str());
    cannot("write", path, why);
  }
}

bool is_special(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(fs::status(path, ignored)) || own_descriptor(path);
}

Descriptor open_output(const fs::path& path) {
  const auto own = own_descriptor(path);
  Descriptor file(own ? ::fcntl(*own, F_DUPFD_CLOEXEC, 0)
                      : ::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file) cannot("write", path, system_error_text());
  return file;
}

void write_file(const fs::path& path, std::string_view bytes) {
  const auto file = open_output(path);
  if (!write_all(file.get(), bytes)) cannot("write", path, system_error_text());
}

std::string stamp_of(const fs::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return "absent";
  return fmt::format("{}:{}:{}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

fs::path resolved(const fs::path& path) {
  std::error_code error;
  auto real = fs::weakly_canonical(fs::absolute(path, error), error);
  if (error) return path;
  return real.has_filename() ? real : real.parent_path();
}

bool is_below(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

bool is_same_file(const fs::path& one, const fs::path& other) {
  return resolved(one) == resolved(other);
}

fs::path work_tree_of(const fs::path& folder) {
  std::error_code ignored;
  for (auto at = fs::weakly_canonical(fs::absolute(folder), ignored); !at.empty();
       at = at.parent_path()) {
    if (fs::exists(at / ".git", ignored)) return at;
    if (at == at.root_path()) break;
  }
  return {};
}

std::string display_path(const fs::path& path) {
  if (path.empty()) return "''";
  const auto whole = fs::absolute(path).lexically_normal();
  const auto below = whole.lexically_relative(fs::current_path());
  return below.empty() || *below.begin() == ".." ? whole.string() : below.string();
}

}  // namespace gpubench
