#pragma once

#include <llvm/Support/JSON.h>

#include <filesystem>

namespace atomc::driver {

/// A manifest from an untrusted hand. A member is named by its path, as in `options.bits`. Where
/// one is missing or has the wrong type, the accessors throw an Error that names it.
class ManifestFile {
public:
  explicit ManifestFile(const std::string &path);

  const std::string &path() const { return path_; }
  std::filesystem::path folder() const;
  const llvm::json::Object &members() const { return members_; }

  /// Null if it is missing, or JSON's null.
  const llvm::json::Value *find(llvm::StringRef member) const;
  /// A string, a number or a truth value, as a command line would give it.
  std::string text(llvm::StringRef member) const;
  /// The same for a value within `member`.
  std::string textOf(const llvm::json::Value *value, llvm::StringRef member) const;
  /// Of an object that holds only such values. It is empty if the member is missing.
  std::map<std::string, std::string> texts(llvm::StringRef member) const;
  /// Likewise empty.
  llvm::ArrayRef<llvm::json::Value> list(llvm::StringRef member) const;

private:
  [[noreturn]] void refuse(llvm::StringRef member) const;

  std::string path_;
  llvm::json::Object members_;
};

} // namespace atomc::driver
