#pragma once

#include "check/correct/terms.h"

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

namespace atomc::audit::testing {

using exact::Term;
using exact::Word;
using machine::Bits;
using machine::lowBits;
using TwoWords = __uint128_t;

/// The values of some inputs, and of the bases of objects.
struct Assignment {
  std::map<const Term *, Bits> inputs;
  std::map<unsigned, Bits> bases;

  /// Nothing if it depends on another input.
  std::optional<Bits> valueOf(Word word) const {
    if (!word.term)
      return word.bits;
    const std::optional<TwoWords> whole = valueOf(*word.term);
    return whole ? std::optional(static_cast<Bits>(*whole >> word.from()) & lowBits(word.width()))
                 : std::nullopt;
  }

  std::optional<TwoWords> valueOf(const Term &term) const {
    // Its operand is a whole term, which may be two words long.
    if (term.op == Term::Op::Not) {
      const std::optional<TwoWords> inner = valueOf(*term.operand(0).term);
      return inner ? std::optional(~*inner) : std::nullopt;
    }
    std::vector<Bits> x;
    TwoWords joined = 0;
    unsigned at = 0;
    for (const exact::Part &operand : term.operands) {
      const std::optional<Bits> value = valueOf(operand.word);
      if (!value)
        return std::nullopt;
      joined |= TwoWords{x.emplace_back(*value)} << std::min(at, 64U);
      at += operand.width;
    }
    switch (term.op) {
    case Term::Op::Input:
      return inputs.contains(&term) ? std::optional(inputs.at(&term)) : std::nullopt;
    case Term::Op::Address:
      for (const auto &[object, factor] : term.owner->basesOf(term))
        joined += factor * bases.at(object);
      return joined + term.offset;
    case Term::Op::Concat:
      return joined;
    case Term::Op::Not:
      break;
    case Term::Op::Copies:
      return -x[0];
    case Term::Op::And:
      return x[0] & x[1];
    case Term::Op::Or:
      return x[0] | x[1];
    case Term::Op::Xor:
      return x[0] ^ x[1];
    case Term::Op::Add:
      return TwoWords{x[0]} + x[1] + x[2];
    case Term::Op::Multiply:
      return TwoWords{x[0]} * x[1];
    case Term::Op::IsZero:
      return x[0] == 0;
    case Term::Op::Function:
      return term.owner->functionOf(term)(x.data());
    }
    return std::nullopt;
  }
};

} // namespace atomc::audit::testing
