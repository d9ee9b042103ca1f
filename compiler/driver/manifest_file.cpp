#include "driver/manifest_file.h"

#include "emit/manifest.h"
#include "support/files.h"
#include "support/wording.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace atomc::driver {

ManifestFile::ManifestFile(const std::string &path) : path_(path) {
  std::optional<llvm::json::Object> members =
      emit::parseManifest(readTextFile(path, emit::largestManifestBytes)->text());
  if (!members)
    throw Error("'" + path + "' is not a manifest that this atomc can read",
                "give the NAME.json that 'atomc compile' wrote; this one is another kind of file, "
                "damaged, or of a later format");
  members_ = std::move(*members);
}

std::filesystem::path ManifestFile::folder() const {
  const std::filesystem::path parent = std::filesystem::path(path_).parent_path();
  return parent.empty() ? "." : parent;
}

void ManifestFile::refuse(llvm::StringRef member) const {
  throw Error("the manifest '" + path_ + "' is damaged: " + quote(member) +
                  " is missing or malformed",
              "compile again");
}

const llvm::json::Value *ManifestFile::find(llvm::StringRef member) const {
  const llvm::json::Object *object = &members_;
  const llvm::json::Value *value = nullptr;
  for (const llvm::StringRef key : llvm::split(member, '.')) {
    value = object ? object->get(key) : nullptr;
    object = value ? value->getAsObject() : nullptr;
  }
  return value && !value->getAsNull() ? value : nullptr;
}

std::string ManifestFile::text(llvm::StringRef member) const {
  return textOf(find(member), member);
}

std::string ManifestFile::textOf(const llvm::json::Value *value, llvm::StringRef member) const {
  if (!value || value->getAsNull() || value->getAsObject() || value->getAsArray())
    refuse(member);
  const std::optional<llvm::StringRef> string = value->getAsString();
  std::string text = string ? string->str() : llvm::formatv("{0}", *value).str();
  // As an option's value, `@PATH` would read a file.
  if (text.find('@') != std::string::npos || !llvm::all_of(text, llvm::isPrint))
    refuse(member);
  return text;
}

std::map<std::string, std::string> ManifestFile::texts(llvm::StringRef member) const {
  const llvm::json::Value *value = find(member);
  if (!value)
    return {};
  if (!value->getAsObject())
    refuse(member);
  std::map<std::string, std::string> texts;
  for (const auto &[key, entry] : *value->getAsObject()) {
    const llvm::json::Value name(key.str());
    texts[textOf(&name, member)] = textOf(&entry, member);
  }
  return texts;
}

llvm::ArrayRef<llvm::json::Value> ManifestFile::list(llvm::StringRef member) const {
  const llvm::json::Value *value = find(member);
  if (!value)
    return {};
  if (!value->getAsArray())
    refuse(member);
  return {value->getAsArray()->data(), value->getAsArray()->size()};
}

} // namespace atomc::driver
