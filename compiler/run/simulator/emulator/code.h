#pragma once

#include "machine/decoder.h"
#include "machine/domain.h"
#include "run/simulator/emulator/state.h"

#include <memory>

namespace atomc::emulator {

/// The instructions of a board, each with its rule in one domain. A fault can reach the members of
/// an IT block without its head, so those have two meanings.
template <typename Domain> class Code {
public:
  struct Site : machine::Instruction {
    /// Null if it cannot be run.
    machine::Rule<Domain> rule = nullptr;
    /// Of the IT block that it heads.
    std::vector<Site> members;
  };

  Code(const Board &board, const machine::Semantics<Domain> &semantics)
      : board_(board), semantics_(semantics), sites_(board.codeEnd / 2 + 1),
        decoder_(
            board.architecture,
            [&board](std::uint32_t address) { return std::span(board.flash).subspan(address); },
            machine::Unpredictable::Decode) {}

  /// Outside any IT block.
  const Site &at(std::uint32_t address) {
    if (address >= board_.codeEnd)
      return outside_;
    std::unique_ptr<Site> &site = sites_[address / 2];
    if (!site) [[unlikely]]
      site = decode(address);
    return *site;
  }

private:
  Site withRule(machine::Insn instruction) const {
    const auto rule = semantics_.rules.find(instruction.opcode);
    return {instruction,
            instruction.regular && rule != semantics_.rules.end() ? rule->second : nullptr};
  }

  [[gnu::noinline]] std::unique_ptr<Site> decode(std::uint32_t address) {
    decoder_.forget();
    auto site = std::make_unique<Site>(withRule(decoder_.at(address)));
    const auto blockLength = board_.architecture.blockLength;
    std::uint32_t next = site->end();
    for (unsigned left = site->rule && blockLength ? blockLength(*site) : 0; left > 0; --left)
      next = site->members.emplace_back(withRule(decoder_.at(next))).end();
    return site;
  }

  const Board &board_;
  const machine::Semantics<Domain> &semantics_;
  std::vector<std::unique_ptr<Site>> sites_;
  Site outside_;
  machine::Decoder decoder_;
};

} // namespace atomc::emulator
