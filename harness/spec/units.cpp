#include "spec/units.hpp"

#include <array>

namespace gpubench::spec {
namespace {

constexpr std::int64_t kilo = 1000;
constexpr std::int64_t mega = kilo * kilo;
constexpr std::int64_t giga = kilo * mega;
constexpr std::int64_t tera = kilo * giga;
constexpr std::int64_t kibi = 1024;
constexpr std::int64_t mebi = kibi * kibi;
constexpr std::int64_t gibi = kibi * mebi;
constexpr std::int64_t tebi = kibi * gibi;

constexpr auto units = std::to_array<Unit>({
    {"KiB", kibi},      {"MiB", mebi},
    {"GiB", gibi},      {"TiB", tebi},
    {"Ki", kibi},       {"Mi", mebi},
    {"Gi", gibi},       {"Ti", tebi},
    {"KB", kilo},       {"MB", mega},
    {"GB", giga},       {"TB", tera},
    {"K", kilo},        {"M", mega},
    {"G", giga},        {"T", tera},
    {"B", 1},           {"ns", 1, true},
    {"us", kilo, true}, {"ms", mega, true},
    {"s", giga, true},  {"min", 60 * giga, true},
});

}  // namespace

std::optional<Unit> find_unit(std::string_view name) {
  if (name == "m") return std::nullopt;  // Mega, milli or minutes?
  // Keyboards give the micro sign or the Greek letter.
  const auto wanted = name == "\u00B5s" || name == "\u03BCs" ? "us" : lower(name);
  for (const auto& unit : units) {
    if (lower(unit.name) == wanted) return unit;
  }
  return std::nullopt;
}

Strings unit_names() {
  Strings names;
  for (const auto& unit : units) names.emplace_back(unit.name);
  return names;
}

std::string id_text(const Number& number) {
  static const Number smallest(mebi);
  if (!number.is_whole() || number == Number() || !(number / smallest).is_whole())
    return number.to_string();
  for (const Unit unit : {Unit{"Ti", tebi}, Unit{"Gi", gibi}}) {
    const auto count = number / Number(unit.factor);
    if (count.is_whole()) return count.to_string() + unit.name;
  }
  return (number / smallest).to_string() + "Mi";
}

}  // namespace gpubench::spec
