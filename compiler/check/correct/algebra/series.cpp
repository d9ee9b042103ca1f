#include "check/correct/algebra/series.h"

#include "check/correct/algebra/equations.h"
#include "support/deadline.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::audit::exact {
namespace {

/// About `count` calls of one step, each on what the last has left. runtime/mp/steps.terms has the
/// words.
struct Theorem {
  /// What a step must give, and what it may need of the numbers that it changes.
  const char *step;
  const char *invariant;
  /// The contract of them all.
  const char *needs;
  const char *gives;
};

constexpr Theorem theorems[] = {
    // While y is odd, a step takes (x, y) to (x / 2, y) if x is even, and else to
    // (|x - y| / 2, min(x, y)). So y stays odd, the common divisors stay the same, and x * y is at
    // least halved. Once it is below 1, x is 0 and y is the GCD.
    //
    // Modulo n, u and r follow x and y. If x and u start as a and c, then x * c = u * a and
    // y * c = r * a throughout, and u and r are multiples of c.
    {.step = "is_inverse_step",
     .invariant = "(and (any_parity old_x) (< old_u n) (< old_r n))",
     .needs = "(and (odd n) (= old_y n) (= old_r 0) (< old_x n) (< old_u n)"
              "     (<= n (two_to half_count)))",
     .gives = "(and (odd y) (= y (gcd old_x n)) (< r n)"
              "     (congruent r (* old_u (some_inverse old_x n))))"},
    // x * y + 1 starts even, and each step squares it.
    {.step = "is_newton_step",
     .invariant = "1",
     .needs = "(and (odd y) (= old_x 1) (<= (* 8 limb_bytes) (two_to count)))",
     .gives = "(inverts x y limb_span)"},
    // With that inverse the limb that is shifted out is 0. So the steps fill q with their factors,
    // and add q * y to x, which leaves a multiple of R. Below R, only the exact quotient of -x has
    // that property.
    {.step = "is_hensel_step",
     .invariant = "1",
     .needs = "(and (inverts inverse y limb_span) (= R (span (* count limb_bytes))))",
     .gives = "(= q (quotient (- R old_x) y))"}};

/// Whether it takes what the call before has left, and the same numbers otherwise.
bool continues(const Callee::Call &call, const Callee::Call &before) {
  return call.signature == before.signature &&
         llvm::all_of(call.signature->slots, [&](const Slot &slot) {
           const auto input = call.words.find(slot.input);
           return input == call.words.end() ||
                  input->second == before.words.at(slot.output.empty() ? slot.input : slot.output);
         });
}

/// The sizes that a step's contract may name.
Values sizesOf(const Callee::Call &call) {
  Values sizes(call.shape.begin(), call.shape.end());
  for (const Slot &slot : call.signature->slots)
    if (slot.output == "q") {
      sizes["R"] = twoTo(8 * slot.bytes);
      sizes["limbs"] = slot.bytes / call.signature->parameters[slot.parameter].alignment;
    }
  return sizes;
}

} // namespace

/// The theorems are about atomc's own words, and not about those of a manifest.
Series::Series(const Vocabulary &sizes) {
  const Formula bytes = fold(sizes.read("limb_bytes"), {});
  if (bytes.value < 1 || bytes.value > 8)
    throw GaveUp("a size in the manifest is out of range");
  limbBits_ = 8 * bytes.value.get_ui();
  vocabulary_.add("(define limb_bytes " + bytes.text() + ')');
  for (const char *file : {"include/contracts.terms", "mp/steps.terms"})
    vocabulary_.add(arithmetic::runtimeFile(file).value());
}

Formula Series::read(const char *text, const Values &values) const {
  return fold(vocabulary_.read(text), values);
}

bool Series::gives(const Callee::Call &call, const char *step) {
  const auto [known, isNew] = known_.try_emplace({call.signature, step});
  if (isNew)
    known->second = call.signature->gives == read(step, sizesOf(call));
  return known->second;
}

std::optional<Callee::Call> Series::joinRepeats(Rest &rest) {
  Callee::Call call = rest.front().second;
  const Theorem *theorem =
      llvm::find_if(theorems, [&](const Theorem &each) { return gives(call, each.step); });
  if (theorem == std::end(theorems))
    return std::nullopt;
  std::size_t count = 1;
  while (count < rest.size() && continues(rest[count].second, rest[count - 1].second))
    ++count;
  Values sizes = sizesOf(call);
  sizes["count"] = count;
  sizes["half_count"] = count / 2;

  Signature series = *call.signature;
  series.needs = {"and", {read(theorem->needs, sizes)}};
  series.gives = read(theorem->gives, sizes);
  series.always = {.value = 1};
  // A need that is about nothing that changes holds for all the steps if it does for the first.
  for (const Formula &need : call.signature->needs.conjuncts())
    if (llvm::none_of(series.slots, [&](const Slot &slot) {
          return !slot.output.empty() && need.contains({slot.input});
        }))
      series.needs.operands.push_back(need);
    else if (!llvm::is_contained(read(theorem->invariant, sizes).conjuncts(), need))
      return std::nullopt;
  for (const Slot &slot : series.slots)
    if (!slot.output.empty())
      call.words[slot.output] = rest[count - 1].second.words.at(slot.output);
  call.signature = &signatures_.emplace_back(std::move(series));
  rest = rest.drop_front(count);
  return call;
}

/// Bernstein and Yang, "Fast constant-time gcd computation and modular inversion". Their step takes
/// (delta, f, g) to (1 - delta, g, (g - f) / 2) if delta is positive and g is odd, and else to
/// (1 + delta, f, (g + (g mod 2) f) / 2). By their Theorem 11.2, if delta starts as 1, f is odd and
/// both are below 2^d, then after (49 d + 80) / 17 steps g is 0 and f is the GCD or its negative.
///
/// A round takes w - 2 steps on the lowest w bits. Each loses one of those, so all see the right
/// parity. The magnitudes in a row of its matrix add up to at most 2^(w - 2), so each fits a signed
/// limb, and f and g never outgrow the larger of the two. A combination gives the residue of such a
/// number modulo twice its bound, which settles it and its sign.
std::optional<Callee::Call> Series::joinDivisionSteps(Rest &rest) {
  Rest left = rest;
  bool matches = true;
  std::optional<Shape> size;
  // The words of the next call, which must be that step on these operands.
  const auto take = [&](const char *step, const Words &operands) -> Words {
    matches = matches && !left.empty() && gives(left.front().second, step);
    if (!matches)
      return {};
    const Callee::Call &call = left.front().second;
    left = left.drop_front();
    if (!call.shape.empty())
      matches = call.shape == (size ? *size : size.emplace(call.shape));
    for (const Formula &need : call.signature->needs.conjuncts())
      matches &= isControl(need);
    for (const auto &[name, word] : operands)
      matches &= call.words.contains(name) && call.words.at(name) == word;
    return call.words;
  };

  // The first combination shows the operands.
  const unsigned steps = limbBits_ - 2;
  if (rest.size() < steps + 3 || !gives(rest[steps + 2].second, "is_combination"))
    return std::nullopt;
  Words operands = rest[steps + 2].second.words;
  Words whole{{"f", operands["f"]}, {"g", operands["g"]}};
  Words state{{"s.positive", Word::constant(machine::lowBits(limbBits_))},
              {"s.minus_delta", Word::constant(machine::lowBits(32))}};
  const auto combine = [&](Word first, Word second) {
    Words a = take("is_magnitude", {{"x", first}});
    Words b = take("is_magnitude", {{"x", second}});
    matches &= llvm::all_of(std::array{first, second, a["r"], b["r"]},
                            [&](Word limb) { return limb.width() <= limbBits_; });
    return take("is_combination", {{"f", whole["f"]},
                                   {"g", whole["g"]},
                                   {"old_row.f_sign", whole["f_sign"]},
                                   {"old_row.g_sign", whole["g_sign"]},
                                   {"old_row.a", a["r"]},
                                   {"old_row.a_sign", a["result"]},
                                   {"old_row.b", b["r"]},
                                   {"old_row.b_sign", b["result"]}});
  };
  std::size_t count = 0;
  for (; matches && !left.empty() && gives(left.front().second, "is_division_step");
       count += steps) {
    state["s.f"] = field(whole["f"], 0, limbBits_);
    state["s.g"] = field(whole["g"], 0, limbBits_);
    state["s.a"] = state["s.d"] = Word::constant(1);
    state["s.b"] = state["s.c"] = Word{};
    for (unsigned step = 0; step < steps; ++step) {
      Words before;
      for (const std::string member : {"f", "g", "a", "b", "c", "d", "positive", "minus_delta"})
        before["old_s." + member] = state["s." + member];
      state = take("is_division_step", before);
    }
    Words f = combine(state["s.a"], state["s.b"]);
    Words g = combine(state["s.c"], state["s.d"]);
    whole = {{"f", f["r"]}, {"f_sign", f["result"]}, {"g", g["r"]}, {"g_sign", g["result"]}};
  }
  Words last = take("is_absolute_value", {{"f", whole["f"]}, {"sign", whole["f_sign"]}});
  // delta changes by 1 in each step, and has 32 bits.
  if (!matches || !size || count < 5 || count >= 1U << 30)
    return std::nullopt;

  Values sizes(size->begin(), size->end());
  sizes["d"] = (17 * count - 80) / 49;
  const Signature &series = signatures_.emplace_back(
      Signature{.slots = {{.input = "f"}, {.input = "g"}, {.input = "old_r", .output = "r"}},
                .needs = read("(and (odd f) (< f (two_to d)) (< g (two_to d))"
                              "     (< f (span size_bytes)) (< g (span size_bytes)))",
                              sizes),
                .gives = read("(and (odd r) (= r (gcd g f)))", sizes),
                .always = {.value = 1}});
  const Callee *callee = rest.front().first;
  rest = left;
  return Callee::Call{.callee = callee,
                      .signature = &series,
                      .words = {{"f", operands["f"]}, {"g", operands["g"]}, {"r", last["r"]}}};
}

void Series::join(Calls &calls) {
  Calls joined;
  for (Rest rest = calls; !rest.empty();) {
    const Callee *callee = rest.front().first;
    std::optional<Callee::Call> call = joinRepeats(rest);
    if (!call)
      call = joinDivisionSteps(rest);
    if (!call)
      call = std::exchange(rest, rest.drop_front()).front().second;
    joined.emplace_back(callee, std::move(*call));
  }
  calls = std::move(joined);
}

} // namespace atomc::audit::exact
