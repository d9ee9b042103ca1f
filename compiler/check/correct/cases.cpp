#include "check/correct/cases.h"

#include "support/deadline.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::audit::exact {
namespace {

constexpr std::size_t mostCases = 1024;

/// The name that a term comes to by the control so far, and that is no part of it.
std::string chosenName(const Formula &term, const Case &whole) {
  const Formula chosen = fold(term, whole.control);
  if (!chosen.isName())
    throw GaveUp("its control does not say what " + term.text() + " is");
  return chosen.head;
}

std::vector<Case> splitBy(const Formula &conjunct, const Case &whole) {
  std::vector<Case> cases;
  const std::string &name = conjunct.operands.at(0).head;
  const auto add = [&]() -> Case & {
    if (cases.size() == mostCases)
      throw GaveUp("its control has too many values");
    return cases.emplace_back(whole);
  };
  if (conjunct.head == "one_hot")
    for (const Formula &chosen : conjunct.operands) {
      Case &each = add();
      for (const Formula &code : conjunct.operands)
        each.control[code.head] = code == chosen ? 2 : 1;
    }
  else if (conjunct.head == "is_code")
    for (const unsigned code : {1, 2})
      add().control[chosenName(conjunct[0], whole)] = code;
  else if (conjunct.head == "any_parity")
    for (const bool odd : {true, false})
      add().parities[name] = odd;
  else if (!conjunct[1].isNumber())
    throw GaveUp("its control has no bound");
  else if (conjunct.head == "is_mask_of")
    for (const mpz_class &mask : {mpz_class(0), conjunct[1].value})
      add().control[name] = mask;
  else
    for (unsigned value = 0; value < conjunct[1].value; ++value)
      add().control[name] = value;
  return cases;
}

} // namespace

/// Arrays that are only read need no case of their own: the code cannot tell that they are the
/// same, so the proof for separate ones holds for equal values too.
std::vector<std::vector<unsigned>> sharingsOf(const Signature &signature) {
  std::vector<std::vector<unsigned>> all{{}};
  const auto &parameters = signature.parameters;
  const auto mayAlias = [&](unsigned index) {
    return signature.mayAlias.contains(parameters[index].name) && !parameters[index].constant;
  };
  for (unsigned index = 0; index < parameters.size(); ++index)
    for (std::size_t known = all.size(), at = 0; at < known; ++at) {
      for (unsigned first = 0; first < index; ++first)
        if (mayAlias(first) && mayAlias(index) && all[at][first] == first) {
          if (parameters[first].bytes != parameters[index].bytes || all.size() == mostCases)
            throw GaveUp("its arrays cannot be shared as its contract says");
          all.emplace_back(std::vector(all[at])).push_back(first);
        }
      all[at].push_back(index);
    }
  std::erase_if(all, [&](const std::vector<unsigned> &sharing) {
    const auto isWritten = [&](unsigned first) {
      return llvm::any_of(llvm::enumerate(sharing), [&](const auto &each) {
        return each.value() == first && parameters[each.index()].written;
      });
    };
    return llvm::any_of(llvm::enumerate(sharing), [&](const auto &each) {
      return each.value() != each.index() && !isWritten(each.value());
    });
  });
  return all;
}

std::vector<Case> casesOf(const Signature &signature) {
  std::vector<Case> cases(1);
  for (const Formula &conjunct : signature.needs.conjuncts()) {
    if (!isControl(conjunct))
      continue;
    std::vector<Case> finer;
    for (const Case &whole : cases)
      llvm::append_range(finer, splitBy(conjunct, whole));
    cases = std::move(finer);
    if (cases.size() > mostCases)
      throw GaveUp("its control has too many values");
  }
  std::vector<Case> all;
  for (const Case &whole : cases)
    for (const std::vector<unsigned> &sharing : sharingsOf(signature))
      all.emplace_back(whole).sharing = sharing;
  return all;
}

} // namespace atomc::audit::exact
