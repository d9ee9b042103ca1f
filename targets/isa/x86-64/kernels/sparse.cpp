#include "targets/isa/x86-64/kernels/sparse.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>

namespace atomc::target::x86 {
namespace {

/// The rows of a reduction. In each, the window gains q * n, for the q that clears its lowest limb.
/// That limb's register becomes the new top, so the names go round once in all.
class SparseRows {
public:
  SparseRows(Assembly &out, const SparseModulus &n, const Limbs &window,
             const std::optional<Limbs> &inverse)
      : out(out), n(n), window(window), inverse(n.low == 1 ? std::nullopt : inverse) {}

  void write() {
    for (turn = 0; turn < n.limbs; ++turn) {
      std::vector<SignedWord> words = n.words;
      const bool topIsQuotient = words.back().position == n.limbs;
      if (topIsQuotient)
        words.pop_back();
      if (n.low != 1)
        words.insert(words.begin(), {0, true, n.low});
      findQuotient();
      for (bool hasTop = topIsQuotient; !words.empty(); hasTop = true)
        writeChain(words, hasTop);
    }
  }

private:
  std::string limb(unsigned i) const { return window[(turn + i) % n.limbs]; }

  /// Puts q in rdx. Two at once spare every second row the wait for the one before it.
  void findQuotient() {
    if (inverse && turn % 2 == 1)
      return out("mov", "rdx", "rsi");
    out("mov", "rdx", limb(0));
    if (n.low == 1)
      return;
    if (!inverse || turn + 1 == n.limbs)
      return out("imul", "rdx", inverse ? (*inverse)[0] : factor(n.inverse));
    out("mulx", "rsi", "rdx", (*inverse)[0]);
    out("mov", "rbx", limb(0));
    out("imul", "rbx", (*inverse)[1]);
    out("mov", "rax", limb(1));
    out("imul", "rax", (*inverse)[0]);
    out("add", "rax", "rbx");
    out("add", "rsi", "rax");
  }

  /// One chain of carries up to the top, which takes the words of one sign that do not overlap.
  /// Until there is a top limb, its register can hold the high half of a product.
  void writeChain(std::vector<SignedWord> &words, bool hasTop) {
    const bool negative = words.front().negative;
    const std::string high = hasTop || negative ? "rbx" : limb(0);
    unsigned next = std::max(words.front().position, 1U);
    bool carrying = false;
    const auto apply = [&](const std::string &operand) {
      const bool startsTop = next == n.limbs && !hasTop;
      if (startsTop && operand != limb(0))
        out("mov", limb(0) + "d", 0);
      out(negative ? (carrying ? "sbb" : "sub") : (carrying ? "adc" : "add"), limb(next++),
          startsTop && operand == limb(0) ? "0" : operand);
      carrying = true;
    };
    std::vector<SignedWord> others;
    for (const SignedWord &word : words) {
      if (carrying && (word.negative != negative || word.position < next)) {
        others.push_back(word);
        continue;
      }
      while (next < word.position)
        apply("0");
      if (word.magnitude == 1) {
        apply("rdx");
        continue;
      }
      multiply(high, word.magnitude, carrying);
      if (word.position > 0) {
        apply("rax");
      } else {
        // It never borrows, but shows a proof what has become of the lowest limb.
        out("sub", limb(0), "rax");
        carrying = true;
        if (hasTop)
          out("mov", limb(0), "rdx");
      }
      apply(high);
    }
    while (next <= n.limbs)
      apply("0");
    words = std::move(others);
  }

  /// high:rax = q * magnitude. Shifts are quicker, but change the flags.
  void multiply(const std::string &high, std::uint64_t magnitude, bool keepFlags) {
    if (keepFlags || !std::has_single_bit(magnitude))
      return out("mulx", high, "rax", factor(magnitude));
    out("mov", "rax", "rdx");
    out("shl", "rax", std::countr_zero(magnitude));
    if (high != limb(0))
      out("mov", high, "rdx");
    out("shr", high, 64 - std::countr_zero(magnitude));
  }

  /// A register that holds the word. Those that are free keep theirs through all the rows.
  std::string factor(std::uint64_t word) {
    if (kept.contains(word))
      return kept[word];
    const std::string name = std::array{"rbp", inverse ? "rax" : "rsi", "rax"}[kept.size()];
    out.constant(name, word);
    if (name != "rax")
      kept[word] = name;
    return name;
  }

  Assembly &out;
  const SparseModulus &n;
  const Limbs &window;
  const std::optional<Limbs> inverse;
  unsigned turn = 0;
  std::map<std::uint64_t, std::string> kept;
};

/// A number in registers. The masked modulus takes one more for each of its different words.
class SparseSum {
public:
  SparseSum(Assembly &out, const SparseModulus &n) : out(out), n(n) {
    for (unsigned i = 0; i < n.limbs; ++i)
      if (n.limb(i) != 0 && ~n.limb(i) != 0)
        wordsToMask.insert(n.limb(i));
  }

  bool fits() const { return n.limbs <= held.size() && wordsToMask.size() <= spare.size(); }

  void write(const std::string &symbol, Kernel kernel) {
    const auto firstSaved = held.begin() + std::min(n.limbs, unsavedLimbs);
    out.begin(symbol, 0, {firstSaved, held.begin() + n.limbs});
    for (unsigned i = 0; i < n.limbs; ++i)
      out("mov", held[i], Limbs("rsi")[i]);
    if (kernel == Kernel::Half) {
      out("bt", held[0], 0);
    } else if (kernel == Kernel::Sub) {
      chain("sub", "sbb", [](unsigned i) { return Limbs("rdx")[i]; });
    } else {
      out.comment("a - n + b, which carries unless it is negative");
      chain("sub", "sbb", [&](unsigned i) { return word(n.limb(i)); });
      chain("add", "adc", [](unsigned i) { return Limbs("rdx")[i]; });
    }
    out("sbb", "rax", "rax");
    if (kernel == Kernel::Add)
      out("not", "rax");
    addMaskedModulus();
    if (kernel == Kernel::Half)
      shiftRight();
    for (unsigned i = 0; i < n.limbs; ++i)
      out("mov", Limbs("rdi")[i], held[i]);
    out.end();
  }

private:
  static constexpr unsigned unsavedLimbs = 4;

  void chain(const char *first, const char *others,
             const std::function<std::string(unsigned)> &operand) {
    for (unsigned i = 0; i < n.limbs; ++i)
      out(i == 0 ? first : others, held[i], operand(i));
  }

  std::string word(std::uint64_t value) {
    if (const auto asSigned = static_cast<std::int64_t>(value);
        asSigned == static_cast<std::int32_t>(value))
      return std::to_string(asSigned);
    out.constant("rax", value);
    return "rax";
  }

  /// The mask is in rax.
  void addMaskedModulus() {
    std::map<std::uint64_t, std::string> masked{{0, "0"}, {~std::uint64_t{0}, "rax"}};
    for (auto free = spare.begin(); const std::uint64_t value : wordsToMask) {
      out.constant(*free, value);
      out("and", *free, "rax");
      masked[value] = *free++;
    }
    chain("add", "adc", [&](unsigned i) { return masked.at(n.limb(i)); });
  }

  void shiftRight() {
    for (unsigned i = n.limbs; i-- > 0;)
      out("rcr", held[i], 1);
  }

  Assembly &out;
  const SparseModulus &n;
  const std::vector<std::string> held{"r8",  "r9",  "r10", "r11", "rbx",
                                      "rbp", "r12", "r13", "r14", "r15"};
  const std::vector<std::string> spare{"rcx", "rdx", "rsi"};
  std::set<std::uint64_t> wordsToMask;
};

} // namespace

std::optional<SparseModulus> sparseModulusFor(const KernelRequest &request, unsigned limbs) {
  const auto costOf = [](std::uint64_t magnitude) {
    return magnitude == 1 ? 1 : std::has_single_bit(magnitude) ? 2 : 3;
  };
  return sparseModulusOf(request, 64, limbs, costOf, limbs + 5);
}

void clearWindowOfSparse(Assembly &out, const SparseModulus &n, const Limbs &window,
                         const std::optional<Limbs> &inverse) {
  out.comment("clear the low half of the product with a multiple of n");
  SparseRows(out, n, window, inverse).write();
}

void reduceSparseInMemory(Assembly &out, const SparseModulus &n, const Limbs &t) {
  out.comment("clear the low half of the product, column by column, with a signed sum");
  std::vector<std::string> sum{"r8", "r9", "r10"};
  const auto addMultiple = [&](const std::string &limb, std::uint64_t magnitude, bool negative) {
    if (magnitude != 1) {
      out.constant("rax", magnitude);
      out("mul", limb);
    }
    out(negative ? "sub" : "add", sum[0], magnitude == 1 ? limb : "rax");
    out(negative ? "sbb" : "adc", sum[1], magnitude == 1 ? "0" : "rdx");
    out(negative ? "sbb" : "adc", sum[2], 0);
  };
  for (const std::string &limb : sum)
    out("xor", limb + "d", limb + "d");
  for (unsigned column = 0; column < 2 * n.limbs; ++column) {
    addMultiple(t[column], 1, false);
    for (const SignedWord &word : n.wordsIn(column))
      addMultiple(t[column - word.position], word.magnitude, word.negative);
    if (column < n.limbs && n.low != 1) {
      out.constant("rax", n.inverse);
      out("imul", "rax", sum[0]);
      out("mov", t[column], "rax");
      addMultiple(t[column], n.low, true);
    } else {
      out("mov", t[column], sum[0]);
    }
    out("mov", sum[0], sum[2]);
    out("sar", sum[0], 63);
    std::ranges::rotate(sum, sum.begin() + 1);
  }
  out("mov", "rbx", sum[0]);
}

bool writeSparseSum(Assembly &out, const std::string &symbol, Kernel kernel,
                    const SparseModulus &n) {
  SparseSum sum(out, n);
  if (sum.fits())
    sum.write(symbol, kernel);
  return sum.fits();
}

} // namespace atomc::target::x86
