#include "check/correct/elements/powers.h"

#include "algebra/integers.h"
#include "check/correct/elements/composite.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::audit::exact {
namespace {

/// A value is a product of powers of the named ones. In a field it may also be zero. Its q - 1
/// other elements are a group, so exponents count modulo that.
class PowerCall : public Composite, Theory {
public:
  PowerCall(ExactDomain &core, const Use &use, const Case &each, const StandIns &standIns,
            const std::optional<curves::Field> &field, Paths &paths)
      : Composite(core, use, each, standIns), field_(field), paths_(paths) {
    run.meanings.theory = this;
  }

private:
  using Exponents = std::map<std::string, mpz_class>;
  static constexpr Value zero = 1;

  Value productOf(Exponents exponents) {
    for (mpz_class &exponent : llvm::make_second_range(exponents))
      if (field_)
        exponent = algebra::floorModulo<mpz_class>(exponent, field_->size() - 1);
    std::erase_if(exponents, [](const auto &entry) { return entry.second == 0; });
    products_.push_back(std::move(exponents));
    return std::ssize(products_) + zero;
  }
  const Exponents &exponentsOf(Value value) const { return products_.at(value - zero - 1); }

  Value named(const std::string &name) override {
    if (!names_.contains(name))
      names_[name] = field_ && paths_.choose() ? zero : productOf({{name, 1}});
    return names_[name];
  }

  Value literal(const std::string &operation, const mpz_class &number) override {
    if (operation != "integer")
      return 0;
    return number == 1 ? productOf({}) : number == 0 && field_ ? zero : 0;
  }

  Value apply(const std::string &operation, Value a, Value b) override {
    if (operation != "times" && operation != "reciprocal")
      return 0;
    // The claim may take any element for the reciprocal of zero, but a callee may give another.
    if (a == zero || b == zero)
      return operation == "times" || run.core.hasReturned() ? zero : 0;
    Exponents result = operation == "times" ? exponentsOf(a) : Exponents{};
    for (const auto &[name, exponent] : exponentsOf(b))
      result[name] += operation == "times" ? exponent : mpz_class(-exponent);
    return productOf(std::move(result));
  }

  bool test(const std::string &operation, Value a, Value b) override {
    if (operation == "unit")
      return a != zero;
    if (operation == "same" && (a == zero || b == zero))
      return a == b;
    if (operation == "same" && exponentsOf(a) == exponentsOf(b))
      return true;
    throw GaveUp("it does not give the product that it should");
  }

  const std::optional<curves::Field> &field_;
  Paths &paths_;
  std::vector<Exponents> products_;
  std::map<std::string, Value> names_;
};

} // namespace

std::set<Use> provePower(ExactDomain &core, Oracle &oracle, const Use &use,
                         const StandIns &standIns, const std::optional<curves::Field> &field) {
  return proveComposite(core, oracle, use, standIns, [&](const Case &each, Paths &paths) {
    return std::make_unique<PowerCall>(core, use, each, standIns, field, paths);
  });
}

} // namespace atomc::audit::exact
