#include "check/correct/powers.h"

#include "algebra/integers.h"
#include "check/correct/composite.h"

namespace atomc::audit::exact {
namespace {

/// A value is zero, or a power of the first value that was named, which is not zero. The units of a
/// field of q elements are a group of order q - 1, so exponents count modulo that. The reciprocal
/// of zero is zero.
class PowerCall : public Composite, Theory {
public:
  PowerCall(ExactDomain &core, const Use &use, const Case &each, const StandIns &standIns,
            const curves::Field &field, Paths &paths)
      : Composite(core, use, each, standIns), order_(field.size() - 1), paths_(paths) {
    run.meanings.theory = this;
  }

private:
  static constexpr Value zero = 1;

  Value power(const mpz_class &exponent) {
    exponents_.push_back(algebra::floorModulo<mpz_class>(exponent, order_));
    return std::ssize(exponents_) + zero;
  }
  const mpz_class &exponentOf(Value value) const { return exponents_.at(value - zero - 1); }

  Value named(const std::string &name) override {
    if (!base_)
      base_.emplace(name, paths_.choose() ? zero : power(1));
    return base_->first == name ? base_->second : 0;
  }

  Value literal(const std::string &operation, const mpz_class &number) override {
    return operation != "integer" || number > 1 ? 0 : number == 0 ? zero : power(0);
  }

  Value apply(const std::string &operation, Value a, Value b) override {
    if (operation != "times" && operation != "reciprocal")
      return 0;
    if (a == zero || b == zero)
      return zero;
    return power(operation == "times" ? mpz_class(exponentOf(a) + exponentOf(b))
                                      : mpz_class(-exponentOf(a)));
  }

  bool test(const std::string &operation, Value a, Value b) override {
    if (operation == "unit")
      return a != zero;
    if (operation == "same" && (a == zero || b == zero))
      return a == b;
    if (operation == "same" && exponentOf(a) == exponentOf(b))
      return true;
    throw GaveUp("it does not give the power that it should");
  }

  const mpz_class order_;
  Paths &paths_;
  std::vector<mpz_class> exponents_;
  std::optional<std::pair<std::string, Value>> base_;
};

} // namespace

std::set<Use> provePower(ExactDomain &core, Oracle &oracle, const Use &use,
                         const StandIns &standIns, const curves::Field &field) {
  return proveComposite(core, oracle, use, standIns, [&](const Case &each, Paths &paths) {
    return std::make_unique<PowerCall>(core, use, each, standIns, field, paths);
  });
}

} // namespace atomc::audit::exact
