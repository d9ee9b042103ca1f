#include "trace/locator.h"

#include "emit/text.h"
#include "support/files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <filesystem>

namespace atomc::trace {
namespace {

/// Empty unless the file is at hand: debug information names it as it was on another machine.
std::string lineOfFile(const std::string &path, unsigned line) {
  constexpr std::size_t largestBytes = 16 << 20;
  try {
    if (!llvm::sys::fs::is_regular_file(path))
      return "";
    const auto file = readTextFile(path, largestBytes);
    return line <= file->lineAt(file->text().size())
               ? llvm::StringRef(file->lineText(line)).trim().str()
               : "";
  } catch (const Error &) {
    return "";
  }
}

Location locationOf(const SourceFile &file, unsigned line) {
  return {"", file.path(), line, llvm::StringRef(file.lineText(line)).trim().str()};
}

/// The generated driver quotes each line of the schedule in a comment above its code.
void collectQuotes(const ir::Schedule &schedule, std::map<std::string, Location> &quotes) {
  const auto add = [&](const SourceFile &file, const std::string &prefix) {
    for (unsigned line = 1; line <= file.lineAt(file.text().size()); ++line) {
      const Location location = locationOf(file, line);
      quotes.emplace(emit::blockComment(prefix + std::to_string(line) + ": " + location.text),
                     location);
    }
  };
  add(*schedule.source, "");
  for (const ir::Import &import : schedule.imports)
    add(*import.source, import.name + ".sched:");
  for (const ir::Callee &callee : schedule.callees)
    collectQuotes(callee.schedule, quotes);
}

} // namespace

Locator::Locator(std::string path)
    : path_(std::move(path)), image_(machine::readImage(path_, machine::Demand::Linked)) {}

/// What precedes a function's first quotation counts as the schedule's header.
void Locator::adopt(const ir::Schedule &schedule, const emit::Package &package) {
  std::map<std::string, Location> quotes;
  collectQuotes(schedule, quotes);
  prefix_ = package.settings.name;
  header_ = locationOf(*schedule.source, schedule.where.line());
  for (const emit::File &file : package.files) {
    if (file.role != emit::File::Role::Driver)
      continue;
    // An assembler takes the name from the `.file` directive, which has no extension.
    std::vector<Location> &lines = lines_[std::filesystem::path(file.name).stem()];
    lines = {header_};
    for (const llvm::StringRef line : llvm::split(file.contents, '\n')) {
      const auto quote = quotes.find(line.trim().str());
      const bool startsFunction = !line.empty() && llvm::isAlpha(line.front());
      lines.push_back(quote != quotes.end() ? quote->second
                      : startsFunction      ? header_
                                            : lines.back());
    }
  }
}

std::string Locator::shortName(llvm::StringRef symbol) const {
  if (prefix_.empty() || !symbol.consume_front(prefix_))
    return symbol.str();
  const std::size_t mark = symbol.find("_rt_");
  return mark == llvm::StringRef::npos ? driverName : symbol.substr(mark + 4).str();
}

Location Locator::locate(std::uint32_t address) {
  const machine::Symbol *function = image_.entryBefore(address);
  Location location{function ? function->name : "?"};
  const std::optional<llvm::DILineInfo> info = llvm::expectedToOptional(
      symbolizer_.symbolizeCode(path_, {address, llvm::object::SectionedAddress::UndefSection}));
  if (info && info->Line != 0) {
    location.file = info->FileName;
    location.line = info->Line;
  }
  return location;
}

Location Locator::locate(const Site &site) {
  Location location = locate(site.address);
  const Location caller = locate(site.caller);
  if (!prefix_.empty()) {
    const std::string function = shortName(location.function);
    const auto lines = lines_.find(std::filesystem::path(caller.file).stem());
    location = lines != lines_.end() && caller.line < lines->second.size()
                   ? lines->second[caller.line]
                   : header_;
    location.function = function;
    return location;
  }
  // A library routine has no debug information, and its caller may have.
  if (location.line == 0)
    location = {location.function, caller.file, caller.line};
  const auto [entry, isNew] = texts_.try_emplace({location.file, location.line});
  if (isNew)
    entry->second = lineOfFile(location.file, location.line);
  location.text = entry->second;
  return location;
}

} // namespace atomc::trace
