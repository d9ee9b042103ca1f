#pragma once

#include "arithmetic/runtime.h"
#include "lower/program.h"

#include <map>

namespace atomc::emit {

/// How the objects of a program lie in memory.
struct Layout {
  unsigned limbBits = 0;
  /// Where the limb size is the user's choice, these are the largest sizes.
  unsigned elementBytes = 0;
  unsigned belowElementBytes = 0;
  unsigned contextBytes = 0;
  unsigned laneBytes = 0;
  unsigned validOffset = 0;
  /// Of an array of elements.
  unsigned alignment = 1;
  /// Whether the code is for any machine, which may have no multiplier.
  bool anyMachine = false;
  /// As in target::Emission.
  std::optional<target::FlashRead> flashRead;
  std::string byteProduct;
  std::optional<unsigned> argumentsBeforeGap;
  /// As in arithmetic::Runtime.
  std::string limbsMacro;
  std::string belowLimbsMacro;
  std::map<std::string, std::string> runtimeSymbols;
  std::string contextType = "atomc_context";
  /// As in arithmetic::Runtime.
  unsigned runtimeStackBytes = 0;
  /// Those of an operation's parts after the first, which has this one.
  std::vector<Layout> parts;

  Layout(const target::Target &target, const arithmetic::Runtime &runtime);

  const Layout &of(unsigned part) const { return part == 0 ? *this : parts[part - 1]; }

  std::string limbsMacroOf(const lower::Object &elements) const {
    if (elements.logarithmBytes != 0)
      return '(' + std::to_string(elements.logarithmBytes) + " / sizeof(atomc_limb))";
    return elements.below ? belowLimbsMacro : limbsMacro;
  }
  unsigned cellBytes(const lower::Object &object) const;
  std::uint64_t bytesOf(const lower::Object &object) const;
};

/// The stack of a driver: the bytes that each function needs for itself, by symbol.
using Frames = std::map<std::string, std::uint64_t>;

/// The driver in one form.
struct Driver {
  std::string contents;
  Frames frames;
};

} // namespace atomc::emit
