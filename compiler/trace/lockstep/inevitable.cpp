#include "trace/lockstep/inevitable.h"

#include "support/number.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <bit>
#include <set>
#include <unordered_map>

namespace atomc::lockstep {
namespace {

/// The values of each byte of the key, in the first lanes.
class KeyBytes {
public:
  static constexpr unsigned lanes = 1 + leastCallsToFollow;
  using Column = std::array<std::uint8_t, lanes>;

  void add(const Column &column) {
    for (unsigned bit = 0; bit < 8; ++bit)
      if (varyingOf(column) >> bit & 1)
        byBit_.emplace(signatureOf(column, bit), columns_.size());
    columns_.push_back(column);
  }

  bool areAllOf(Word word, std::uint32_t varying) const {
    for (unsigned shift = 0; shift < 32; shift += 8) {
      const std::uint8_t mask = varying >> shift;
      if (mask == 0)
        continue;
      Column column;
      for (unsigned lane = 0; lane < lanes; ++lane)
        column[lane] = word[lane] >> shift;
      if (!has(column, mask))
        return false;
    }
    return true;
  }

private:
  static std::uint8_t varyingOf(const Column &column) {
    std::uint8_t bits = 0;
    for (const std::uint8_t byte : column)
      bits |= byte ^ column[0];
    return bits;
  }

  static std::uint64_t signatureOf(const Column &column, unsigned bit) {
    std::uint64_t signature = 0;
    for (const std::uint8_t byte : column)
      signature = signature << 1 | (byte >> bit & 1);
    return signature;
  }

  bool has(const Column &column, std::uint8_t mask) const {
    constexpr int leastBits = 5;
    const auto [begin, end] = byBit_.equal_range(signatureOf(column, std::countr_zero(mask)));
    return std::any_of(begin, end, [&](const auto &entry) {
      const Column &key = columns_[entry.second];
      return (std::popcount(mask) >= leastBits || mask == varyingOf(key)) &&
             std::ranges::equal(column, key, [&](auto a, auto b) { return ((a ^ b) & mask) == 0; });
    });
  }

  std::vector<Column> columns_;
  std::unordered_multimap<std::uint64_t, std::size_t> byBit_;
};

/// The results times each power of 256, under one modulus.
struct ResultForms {
  /// A short modulus or a small result would be met by chance.
  static constexpr unsigned leastBits = 48;
  /// The most that a fresh form or a carry adds.
  static constexpr unsigned spareBytes = 8;

  ResultForms(const mpz_class &number, const std::vector<mpz_class> &results)
      : modulus(number), bytes((bitLength(number) + 7) / 8) {
    for (const mpz_class &result : results)
      if (mpz_class form = result % modulus; bitLength(form) >= leastBits)
        for (unsigned power = 0; power <= 2 * (bytes + spareBytes); ++power) {
          forms.insert(form);
          form = (form << 8) % modulus;
        }
  }

  /// The bytes may lack a last carry, which is still in a register.
  bool include(std::span<const std::uint8_t> number) const {
    mpz_class value;
    mpz_import(value.get_mpz_t(), number.size(), /*order=*/-1, 1, 0, 0, number.data());
    if (forms.contains(value % modulus))
      return true;
    mpz_setbit(value.get_mpz_t(), 8 * number.size());
    return forms.contains(value % modulus);
  }

  mpz_class modulus;
  unsigned bytes;
  std::set<mpz_class> forms;
};

/// Each computed word gets a number, which its copies keep, and the sources of all that its
/// instruction has read.
class KeyFlow final : public Observer {
public:
  KeyFlow(const Reference &reference, std::span<const Buffers> calls, const Roles &roles)
      : limbBytes_(reference.architecture->registerBytes), ram_(reference.start.ram),
        memory_(ram_.size()) {
    for (const auto &[buffer, role] : llvm::enumerate(roles.buffers)) {
      if (role == Roles::Buffer::Other)
        continue;
      const std::uint32_t first = reference.start.buffers[buffer] - reference.start.ramAddress;
      const bool isKey = role == Roles::Buffer::Key;
      for (std::uint32_t at = 0; at < calls.front()[buffer].size(); ++at) {
        memory_[first + at] = {name(isKey ? FromKey : FromKnown), isKey ? Is::Key : Is::Other};
        KeyBytes::Column column{ram_[first + at]};
        for (unsigned lane = 1; lane < column.size(); ++lane)
          column[lane] = calls[lane - 1][buffer][at];
        if (isKey)
          key_.add(column);
      }
    }
    forms_.reserve(roles.moduli.size());
    for (const mpz_class &modulus : roles.moduli)
      if (bitLength(modulus) >= ResultForms::leastBits)
        forms_.emplace_back(modulus, roles.results);
    beginStretch();
  }

  std::uint32_t readRegister(unsigned index) override { return note(registers_[index].word); }
  std::uint32_t readMemory(std::uint32_t offset, unsigned bytes) override {
    return note(contentsOf(offset, bytes).word);
  }

  void writeRegister(unsigned index, Word before, Word value, bool shows) override {
    const Contents contents = contentsOf(value);
    if (shows)
      writes_.push_back(
          {position_, registers_[index], contents, flipsByKey(contents, before, value)});
    registers_[index] = contents;
  }

  void writeMemory(std::uint32_t offset, unsigned bytes, Word before, Word value) override {
    const Contents contents = contentsOf(value);
    writes_.push_back(
        {position_, contentsOf(offset, bytes), contents, flipsByKey(contents, before, value)});
    for (unsigned byte = 0; byte < bytes; ++byte) {
      memory_[offset + byte] = contents;
      ram_[offset + byte] = value[0] >> 8 * byte;
      stored_.push_back(offset + byte);
    }
  }

  void endInstruction(bool linking) override {
    ++position_;
    firstRead_ = reads_.size();
    if (linking)
      endStretch();
  }

  InevitableWrites finish() {
    endStretch();
    return std::move(found_);
  }

private:
  enum Source : std::uint8_t { FromKey = 1, FromKnown = 2, FromResult = 4 };
  enum class Is : std::uint8_t { Constant, Key, Other };
  static constexpr std::uint32_t plainWord = 1;

  struct Contents {
    std::uint32_t word = plainWord;
    Is is = Is::Constant;
  };
  struct Write {
    std::uint32_t position = 0;
    Contents before;
    Contents after;
    bool flipsByKey = false;
  };
  /// How a word of this stretch was made: from these entries of `reads_`.
  struct Making {
    std::size_t begin = 0;
    std::size_t end = 0;
    bool constant = false;
    bool givesResult = false;
  };

  std::uint32_t name(std::uint8_t sources) {
    sources_.push_back(sources);
    return sources_.size() - 1;
  }

  std::uint32_t note(std::uint32_t word) {
    reads_.push_back(word);
    return word;
  }

  /// What is the same for all keys passes none of them on, as the outcome of a range test.
  std::uint8_t sourcesOf(const Making &making) const {
    std::uint8_t sources = 0;
    for (std::size_t read = making.begin; read < making.end; ++read)
      sources |= sources_[reads_[read]];
    return making.constant ? sources & FromResult : sources;
  }

  std::uint32_t make(std::size_t firstRead, bool constant) {
    return name(sourcesOf(makings_.emplace_back(Making{firstRead, reads_.size(), constant})));
  }

  Contents contentsOf(Word value) {
    const std::uint32_t varying = varyingBits(value);
    const std::uint32_t word = value.origin != 0 ? value.origin : make(firstRead_, varying == 0);
    if (varying == 0)
      return {word};
    return {word,
            (sources_[word] & FromKey) && key_.areAllOf(value, varying) ? Is::Key : Is::Other};
  }

  /// Adding the key to a word without carries shows the same distance as loading it over zero.
  bool flipsByKey(const Contents &contents, Word before, Word after) const {
    if (contents.is != Is::Other || !(sources_[contents.word] & FromKey))
      return false;
    const Word flipped = before ^ after;
    const std::uint32_t varying = varyingBits(flipped);
    return varying != 0 && key_.areAllOf(flipped, varying);
  }

  Contents contentsOf(std::uint32_t offset, unsigned bytes) {
    Contents all = memory_[offset];
    const std::span<const Contents> parts(&memory_[offset], bytes);
    if (std::ranges::all_of(parts, [&](const Contents &part) { return part.word == all.word; }))
      return all;
    // What a store overwrites is no operand of its instruction, so its reads are set aside.
    const std::vector<std::uint32_t> operands(reads_.begin() + firstRead_, reads_.end());
    const std::size_t first = reads_.size();
    for (const Contents &part : parts) {
      reads_.push_back(part.word);
      all.is = std::max(all.is, part.is);
    }
    all.word = make(first, all.is == Is::Constant);
    firstRead_ = reads_.size();
    reads_.insert(reads_.end(), operands.begin(), operands.end());
    return all;
  }

  void beginStretch() {
    firstMade_ = sources_.size();
    firstRead_ = 0;
    makings_.clear();
    reads_.clear();
    writes_.clear();
    stored_.clear();
  }

  void endStretch() {
    std::ranges::sort(stored_);
    stored_.erase(std::unique(stored_.begin(), stored_.end()), stored_.end());
    bool any = false;
    for (std::size_t begin = 0, end = 1; begin < stored_.size(); begin = end++) {
      while (end < stored_.size() && stored_[end] == stored_[end - 1] + 1)
        ++end;
      any |= seekResult(stored_[begin], stored_[end - 1] + 1);
    }
    if (any)
      spreadResult();
    for (const Write &write : writes_)
      judge(write);
    beginStretch();
  }

  bool seekResult(std::uint32_t begin, std::uint32_t end) {
    bool any = false;
    for (const ResultForms &forms : forms_)
      for (std::uint32_t first = llvm::alignTo(begin, limbBytes_); first < end; first += limbBytes_)
        for (std::uint32_t bytes = llvm::alignTo(forms.bytes, limbBytes_);
             bytes <= forms.bytes + ResultForms::spareBytes && first + bytes <= end;
             bytes += limbBytes_) {
          if (!(sources_[memory_[first].word] & FromKey) || !forms.include({&ram_[first], bytes}))
            continue;
          any = true;
          for (std::uint32_t at = first; at < first + bytes; ++at)
            markAsResult(memory_[at].word);
        }
    return any;
  }

  void markAsResult(std::uint32_t word) {
    if (word >= firstMade_)
      makings_[word - firstMade_].givesResult = true;
    else if (word != plainWord)
      sources_[word] = FromResult;
  }

  /// Back to the operands of the stretch, which keep their sources, and then forward again.
  void spreadResult() {
    for (const Making &making : llvm::reverse(makings_))
      for (std::size_t read = making.begin; making.givesResult && read < making.end; ++read)
        if (reads_[read] >= firstMade_)
          markAsResult(reads_[read]);
    for (const auto &[index, making] : llvm::enumerate(makings_))
      sources_[firstMade_ + index] =
          making.givesResult && !making.constant ? std::uint8_t{FromResult} : sourcesOf(making);
  }

  /// The distance of the key from a known input or from the result would give the key bit by bit.
  std::optional<Inevitable> reasonFor(const Contents &before, const Contents &after) const {
    const auto sourcesIn = [&](const Contents &one) {
      return one.is == Is::Constant ? sources_[one.word] & FromResult : sources_[one.word];
    };
    const auto addsNothing = [&](const Contents &one) {
      return one.is != Is::Other || sourcesIn(one) == 0;
    };
    if (before.is == Is::Key || after.is == Is::Key)
      return addsNothing(before) && addsNothing(after) ? std::optional(Inevitable::Loading)
                                                       : std::nullopt;
    const unsigned both = sourcesIn(before) | sourcesIn(after);
    return (both & (FromKey | FromResult)) == FromResult ? std::optional(Inevitable::Result)
                                                         : std::nullopt;
  }

  /// A weight is the distance from zero.
  void judge(const Write &write) {
    std::uint8_t &bits = found_.writes.emplace_back();
    for (const auto &[model, positions] : llvm::enumerate(found_.positions))
      if (const auto reason = model == 0         ? reasonFor({}, write.after)
                              : write.flipsByKey ? Inevitable::Loading
                                                 : reasonFor(write.before, write.after)) {
        bits |= 1U << model;
        if (positions.empty() || positions.back().first != write.position)
          positions.emplace_back(write.position, *reason);
        else if (reason == Inevitable::Loading)
          positions.back().second = *reason;
      }
  }

  unsigned limbBytes_;
  KeyBytes key_;
  std::vector<ResultForms> forms_;
  /// As the reference has it.
  simulator::Bytes ram_;
  std::vector<Contents> memory_;
  std::array<Contents, machine::maxRegisters> registers_;
  /// By word. The first is not used.
  std::vector<std::uint8_t> sources_{0, 0};
  std::uint32_t position_ = 0;
  InevitableWrites found_;

  // Since the last call or return.
  std::uint32_t firstMade_ = 0;
  std::vector<Making> makings_;
  std::vector<std::uint32_t> reads_;
  std::vector<Write> writes_;
  std::vector<std::uint32_t> stored_;
  /// The running instruction's first.
  std::size_t firstRead_ = 0;
};

} // namespace

InevitableWrites findInevitable(Runner &runner, const Reference &reference,
                                std::span<const Buffers> calls, const Roles &roles) {
  KeyFlow flow(reference, calls, roles);
  runner.run({.calls = calls, .observer = &flow});
  return flow.finish();
}

} // namespace atomc::lockstep
