#pragma once

#include "check/flow/value.h"

#include <optional>
#include <string>
#include <vector>

namespace atomc::audit {

/// What the labels mean.
class Secrets {
public:
  /// An array that is accessed at an offset that depends on `secrets`.
  struct Array {
    std::uint32_t address = 0;
    std::uint32_t bytes = 0;
    Labels secrets = 0;

    bool operator==(const Array &) const = default;
  };

  /// Once labels run out, further secrets share the last.
  Labels labelFor(const std::string &name);
  /// Nothing once labels run out.
  std::optional<Labels> labelFor(const Array &array);

  /// The labels of secrets among these, and those of the offsets into the arrays among these.
  Labels behind(Labels labels) const {
    return labels & label::arrays ? behindArrays(labels) : labels & label::secrets;
  }
  Labels all() const { return lowBits(std::min<unsigned>(names_.size(), label::secretCount)); }
  std::vector<std::string> names(Labels labels) const;
  std::vector<Array> arrays(Labels labels) const;

  /// The least value that covers both. Its origin is that of either.
  Value join(Value a, Value b) const;

private:
  Labels behindArrays(Labels labels) const;

  std::vector<std::string> names_;
  std::vector<Array> arrays_;
};

} // namespace atomc::audit
