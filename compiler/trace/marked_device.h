#pragma once

#include "run/simulated.h"
#include "trace/recorder.h"

namespace atomc::trace {

/// The schedule whose rounds are marked, as it is run.
struct Subject {
  /// Null if there is none.
  const ir::Schedule *schedule = nullptr;
  unsigned exponentBits = 0;
  /// For a callee: its function, and how often that is called.
  std::string symbol;
  bool hasFixedBase = false;
  unsigned runs = 1;

  /// Becomes the other if that has a secret exponent and this has not, or else a longer one.
  void consider(const Subject &call);
};

/// The loop to mark. The exponent, if there is none, is drawn from the seed. Throws Error.
const ir::Stmt &loopToMark(const Subject &subject, const std::optional<mpz_class> &exponent,
                           std::uint64_t seed, std::optional<unsigned> line);

/// Generated code in a simulator, with a mark at each end of every round of its subject.
class MarkedDevice : public Device {
public:
  Recorder &recorder() override { return recorder_; }
  Capture capture(const Inputs &inputs) override;
  std::vector<std::uint8_t> predict(const Inputs &inputs, Model model, std::size_t limit) override;
  Location locate(const Site &site) override { return recorder_.locate(site); }

protected:
  /// It lists the exponents of a callee among the secrets. The code's own follow those.
  MarkedDevice(const ir::Schedule &schedule, Subject subject, const emit::Package &package);

  virtual std::vector<mpz_class> ownSecretsOf(const Inputs &inputs) const = 0;
  /// Throws Error unless a trace with this status, which is not 0, is a whole one.
  virtual void judgeStatus(int status, const Inputs &inputs) const = 0;
  [[noreturn]] static void refuseStatus(int status);

  const ir::Schedule &schedule_;
  Subject subject_;
  emit::Settings settings_;
  run::SimulatedProgram program_;

private:
  bool isCalled() const { return !subject_.symbol.empty(); }
  std::vector<RandomStream> streamsOf(const Capture &capture,
                                      const std::vector<simulator::Bytes> &states);
  bool isStatement(const Location &location) const;
  void findRounds(Capture &capture, std::vector<std::uint64_t> marks,
                  const std::vector<RandomStream> &streams) const;
  Labels label(const mpz_class &exponent, const RandomStream &stream) const;

  std::string mark_;
  bool drawsIntegers_ = false;
  Recorder recorder_;
  std::shared_ptr<ScheduleTrellis> labeller_;
};

} // namespace atomc::trace
