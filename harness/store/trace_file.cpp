#include "store/trace_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <map>
#include <optional>
#include <span>

#include "util/error.hpp"

namespace gpubench::store {
namespace {

constexpr std::size_t record_bytes = 1 + sizeof(Activity);
constexpr const char* damaged = "the records of the command are damaged";
constexpr std::int64_t max_name_bytes = 1 << 20;
constexpr std::int64_t max_block_bytes = std::int64_t{1} << 48;

/// What one process's file says besides its activities.
struct ProcessNotes {
  std::vector<std::pair<std::uint32_t, std::int64_t>> launches;  ///< Correlation and time.
  std::vector<std::pair<Activity, bool>> marks;                  ///< Whether each is a start.
  std::unordered_map<std::uint32_t, std::int64_t> range_ends;
  bool launched = false;
  std::optional<std::int64_t> dropped;
};

class TraceReader {
 public:
  explicit TraceReader(const std::vector<fs::path>& files) {
    std::uintmax_t bytes = 0;
    for (const auto& file : files) bytes += fs::file_size(file);
    trace_.activities.reserve(bytes / record_bytes);
    for (const auto& file : files) read_process(file);
  }

  Trace take() && {
    std::erase_if(trace_.activities,
                  [&](const Activity& activity) { return !is_bracketed(activity); });
    std::ranges::sort(trace_.activities, {}, [](const Activity& each) {
      return std::pair(each.start_ns, each.correlation);
    });
    std::ranges::sort(trace_.waits, {},
                      [](const Activity& each) { return std::pair(each.process, each.start_ns); });
    for (const auto& each : memory_) {
      if (is_bracketed(each))
        trace_.memory.push_back({each.start_ns, each.launched_ns, each.bytes, each.process});
    }
    trace_.symbols = trace_.names;
    trace_.is_bracketed = !marks_.empty();
    return std::move(trace_);
  }

 private:
  void read_process(const fs::path& file) {
    const auto first = trace_.activities.size();
    auto notes = read_records(file);
    const auto own = std::span(trace_.activities).subspan(first);
    const auto id = file.stem().string();
    if (!notes.dropped && notes.launched) {
      throw Error(fmt::format(
          "the records of process {} were lost: it ended without running its exit handlers, "
          "as after _exit, os._exit or a kill, or the temporary folder is full",
          split(id, '-')[0]));
    }
    const auto unfinished = std::ranges::count_if(own, [](const Activity& each) {
      return each.on_gpu() && (each.end_ns == 0 || each.end_ns < each.start_ns);
    });
    if (const auto lost = notes.dropped.value_or(0) + unfinished; lost > 0)
      throw Error(fmt::format("CUPTI lost {} of process {}",
                              count_of(static_cast<std::size_t>(lost), "record"),
                              split(id, '-')[0]));

    std::ranges::sort(notes.launches);
    std::vector<Activity*> kernels;
    for (auto& activity : own) {
      activity.launched_ns = activity.start_ns;
      if (activity.kind == Activity::Kind::range)
        activity.end_ns = notes.range_ends[activity.correlation];
      if (!activity.on_gpu()) continue;
      const auto launch = std::ranges::lower_bound(
          notes.launches, std::pair(activity.correlation, std::int64_t{0}));
      if (launch != notes.launches.end() && launch->first == activity.correlation)
        activity.launched_ns = launch->second;
      if (activity.kind == Activity::Kind::kernel && !activity.in_graph)
        kernels.push_back(&activity);
    }
    std::ranges::stable_sort(kernels, {}, &Activity::correlation);
    std::vector<std::uint32_t> seen(trace_.names.size());
    for (auto* kernel : kernels) kernel->ordinal = seen[kernel->name]++;
    // A range that was still open has no end.
    const auto open = std::ranges::remove_if(
        own, [](const Activity& each) { return each.end_ns < each.start_ns; });
    trace_.activities.resize(trace_.activities.size() - open.size());
    if (std::ranges::any_of(notes.marks, [](const auto& mark) { return mark.second; })) {
      std::erase_if(notes.marks, [started = false](const auto& mark) mutable {
        return !(started = started || mark.second);
      });
      marks_[notes.marks[0].first.process] = notes.marks;
    }
  }

  ProcessNotes read_records(const fs::path& file) {
    ProcessNotes notes;
    std::ifstream in(file, std::ios::binary);
    std::vector<std::uint32_t> names;
    Activity activity;
    for (char tag = 0;
         in.get(tag) && in.read(reinterpret_cast<char*>(&activity), sizeof activity);) {
      for (bool* flag : {&activity.in_graph, &activity.pageable})
        *flag = *reinterpret_cast<const char*>(flag) != 0;
      const auto record = static_cast<Record>(tag);
      if (activity.start_ns < 0 || activity.end_ns < 0) throw Error(damaged);
      if (record == Record::name && activity.bytes >= 0 && activity.bytes <= max_name_bytes) {
        std::string name(static_cast<std::size_t>(activity.bytes), '\0');
        in.read(name.data(), activity.bytes);
        const auto [entry, added] = indices_.try_emplace(name, trace_.names.size());
        if (added) trace_.names.push_back(name);
        names.push_back(entry->second);
      } else if (record == Record::activity && activity.name < names.size() &&
                 activity.kind <= Activity::Kind::range) {
        activity.name = names[activity.name];
        trace_.activities.push_back(activity);
        if (activity.kind == Activity::Kind::call)
          notes.launches.emplace_back(activity.correlation, activity.start_ns);
      } else if (record == Record::parent_kernel && activity.name < names.size()) {
        trace_.parent_kernels.insert(names[activity.name]);
      } else if (record == Record::memory && activity.bytes >= 0 &&
                 activity.bytes <= max_block_bytes) {
        memory_.push_back(activity);
      } else if (record == Record::launch) {
        notes.launches.emplace_back(activity.correlation, activity.start_ns);
      } else if (record == Record::wait) {
        trace_.waits.push_back(activity);
      } else if (record == Record::range_end) {
        notes.range_ends[activity.correlation] = activity.start_ns;
      } else if (record == Record::profiler_start || record == Record::profiler_stop) {
        notes.marks.emplace_back(activity, record == Record::profiler_start);
      } else if (record == Record::first_launch) {
        notes.launched = true;
      } else if (record == Record::end) {
        notes.dropped = activity.bytes;
      } else {
        throw Error(damaged);
      }
    }
    return notes;
  }

  /// Work belongs to the call that launched it, whenever it ran.
  bool is_bracketed(const Activity& activity) const {
    const auto marks = marks_.find(activity.process);
    if (marks == marks_.end()) return true;
    const auto after = std::ranges::partition_point(marks->second, [&](const auto& mark) {
      return activity.kind == Activity::Kind::range ? mark.first.start_ns <= activity.start_ns
                                                    : mark.first.correlation < activity.correlation;
    });
    return after != marks->second.begin() && std::prev(after)->second;
  }

  Trace trace_;
  std::vector<Activity> memory_;
  std::unordered_map<std::string, std::uint32_t> indices_;
  std::map<std::uint32_t, std::vector<std::pair<Activity, bool>>> marks_;
};

}  // namespace

TraceWriter::TraceWriter(const fs::path& file)
    : file_(::open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600)) {}

void TraceWriter::put(Record record, const Activity& activity) {
  pending_ += static_cast<char>(record);
  pending_.append(reinterpret_cast<const char*>(&activity), sizeof activity);
}

void TraceWriter::add(Record record, Activity activity, std::string_view name) {
  if (record == Record::activity || record == Record::parent_kernel) {
    key_ = name.substr(0, max_name_bytes);
    const auto [entry, added] = names_.try_emplace(key_, names_.size());
    if (added) {
      put(Record::name, {.bytes = std::ssize(key_)});
      pending_ += key_;
    }
    activity.name = entry->second;
  }
  put(record, activity);
  if (pending_.size() > (1 << 20)) flush();
}

void TraceWriter::flush() {
  if (!write_all(file_.get(), pending_)) file_ = Descriptor();
  pending_.clear();
}

Trace read_trace(const std::vector<fs::path>& files) { return TraceReader(files).take(); }

}  // namespace gpubench::store
