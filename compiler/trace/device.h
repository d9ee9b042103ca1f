#pragma once

#include "trace/alignment.h"
#include "trace/chance.h"
#include "trace/choices.h"
#include "trace/lockstep/inevitable.h"

#include <array>
#include <string>

namespace atomc::trace {

/// What a sample counts in the values that an instruction writes: their Hamming weight, or their
/// Hamming distance from those that they replace.
enum Model : std::uint8_t { Weight, Distance };
inline constexpr std::array models{Weight, Distance};
/// As --model spells them.
inline constexpr std::array modelNames{"weight", "distance"};
template <class Value> using ByModel = std::array<Value, models.size()>;

/// Everything that one call depends on.
struct Inputs {
  /// What the attacks look for: the exponent, or a function's secret arguments in a row.
  mpz_class secret;
  /// The base, and then any further parameters; or a function's other arguments.
  std::vector<mpz_class> known;
  /// Of the random generator, which no attack knows.
  std::uint64_t seed = 0;
};

/// One run of the code that has the chosen loop. A wrapper may make several.
struct Run {
  std::vector<Stretch> rounds;
  Labels labels;
};

/// One call, with a sample for each instruction and no noise yet.
struct Capture {
  std::vector<std::uint32_t> addresses;
  ByModel<std::vector<std::uint8_t>> levels;
  std::vector<Run> runs;
  /// The value of each of Device::secrets.
  std::vector<mpz_class> secrets;

  std::size_t size() const { return addresses.size(); }
};

struct Secret {
  std::string name;
  unsigned bits = 0;
};

struct Location {
  std::string function;
  /// Empty, with line 0, if nothing tells.
  std::string file;
  unsigned line = 0;
  /// That line, if the file is at hand.
  std::string text;

  auto operator<=>(const Location &) const = default;
};

/// The attacks and the t-test take some 100 bytes for each sample of one trace.
inline constexpr std::size_t longestAttackedTrace = 1 << 24;
/// Why an attack on rounds is not run on a function.
inline constexpr const char *noRounds =
    "it needs a loop that takes the next 1 to 8 bits of a secret in each round";

/// The function that names every instruction of the driver.
inline constexpr const char *driverName = "driver";

class Recorder;

/// Code on a simulated chip, as an evaluator has it on the bench.
class Device {
public:
  virtual ~Device() = default;

  /// Where no schedule marks the rounds, looks for them. It comes before any capture.
  virtual void seekRounds(Chance & /*chance*/) {}
  /// Random inputs, but for those known ones that the user fixed.
  virtual Inputs draw(Chance &chance) const = 0;
  /// Those whose secret the t-test and the correlation attack hold fixed.
  virtual Inputs drawFixed(Chance &chance) const { return draw(chance); }
  /// Random known inputs that go with the secret of `fixed`. `drawn` comes fresh from `draw`.
  virtual std::vector<mpz_class> drawKnownFor(const Inputs & /*fixed*/, const Inputs &drawn,
                                              Chance & /*chance*/) const {
    return drawn.known;
  }
  Inputs drawWithSecretOf(const Inputs &fixed, Chance &chance) const {
    const Inputs drawn = draw(chance);
    return {fixed.secret, drawKnownFor(fixed, drawn, chance), drawn.seed};
  }
  virtual simulator::Call callOf(const Inputs &inputs) = 0;
  virtual Recorder &recorder() = 0;
  /// Only of an operation, given the outcome of a call.
  virtual lockstep::Roles rolesOf(const simulator::Outcome & /*outcome*/) const { return {}; }
  /// Throws Error if the call fails.
  virtual Capture capture(const Inputs &inputs) = 0;
  /// At most so many levels of a call, whatever it goes on to return.
  virtual std::vector<std::uint8_t> predict(const Inputs &inputs, Model model,
                                            std::size_t limit) = 0;
  virtual Location locate(const Site &site) = 0;
  /// The inputs as a line of inputs.txt.
  virtual std::string describe(const Inputs &inputs) const = 0;

  /// What the report calls the code.
  std::string name;
  const target::Target *chip = nullptr;
  /// The first are the exponents of a capture's runs.
  std::vector<Secret> secrets;
  /// As Alignment takes it.
  std::vector<bool> driver;
  bool randomized = false;
  /// If so, every draw has the same exponent, and the secret is the base.
  bool hasPublicExponent = false;
  bool isOperation = false;
  /// Whether the user gave the secret of `drawFixed`.
  bool hasGivenSecret = false;
  /// Whether the known inputs of one secret are invalid with another, as RSA's n is.
  bool tiesKnownToSecret = false;

  /// Only generated code has this.
  unsigned loopLine = 0;
  bool isSchedule() const { return loopLine != 0; }
  /// What seekRounds has found, in words.
  std::string foundLoop;
  /// That of the runs, if there are any; and that which the low bits of Inputs::secret would have
  /// if nothing blinded them.
  std::shared_ptr<Trellis> trellis;
  std::shared_ptr<Trellis> plainTrellis;
  const char *whyNoPlainTrellis = "the code takes too many bits of the secret before its loop";
};

/// Samples of one instruction that tell something.
struct Leak {
  Site site;
  /// Welch's |t|, or a ratio of signal to noise.
  double strength = 0;
  /// What they follow.
  std::string subject;
};

} // namespace atomc::trace
