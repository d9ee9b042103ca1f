#pragma once

#include "check/correct/driver/driver_run.h"

namespace atomc::audit::exact {

/// Follows a driver's accesses at addresses that depend on its inputs, by taking each place that
/// they can name on the present path. It serves the core for as long as it lives.
class SecretAddresses final : public VaryingAddresses {
public:
  explicit SecretAddresses(DriverRun &run) : run_(run) { run.core.varying = this; }
  SecretAddresses(const SecretAddresses &) = delete;
  SecretAddresses &operator=(const SecretAddresses &) = delete;
  ~SecretAddresses() override { run_.core.varying = nullptr; }

  std::vector<std::vector<Word>> valuesOf(llvm::ArrayRef<Word> addresses) override;
  Word read(Word address, unsigned bytes, llvm::function_ref<Word(Word)> readAt) override;
  void write(Word address, unsigned bytes, Word value, ByteOrder order) override;

private:
  struct Cases {
    /// Gives the index of the values that the addresses have.
    Node which = Diagrams::no;
    std::map<Diagrams::Integer, std::vector<Word>> values;
  };

  Cases casesOf(llvm::ArrayRef<Word> addresses);

  DriverRun &run_;
};

} // namespace atomc::audit::exact
