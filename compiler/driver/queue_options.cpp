#include "driver/queue_options.h"

#include "support/diagnostic.h"
#include "support/files.h"
#include "support/limits.h"
#include "support/wording.h"

#include <cmath>

namespace atomc::tool {
namespace {

namespace cl = llvm::cl;

/// Reads `2^-40`, `1e-9` or `0.01`.
double readFailureProbability(llvm::StringRef text) {
  llvm::StringRef number = text;
  const bool isPower = number.consume_front("2^") || number.consume_front("2**");
  double value = 0;
  const bool malformed = number.getAsDouble(value);
  value = isPower ? std::exp2(value) : value;
  if (malformed || !(value < 1 && (value >= 0x1p-128 || (value == 0 && !isPower))))
    throw Error("--failure cannot be " + quote(text),
                "give a probability below 1 and at least 2^-128, as in 2^-40 or 1e-9; or 0 for a "
                "queue that never overflows");
  return value;
}

} // namespace

QueueOptions::QueueOptions(cl::SubCommand &subcommand)
    : size_("queue-size", cl::desc("The slots of each queue; by default what --failure needs"),
            cl::value_desc("N"), cl::sub(subcommand)),
      failure_("failure", cl::desc("How often queues may overflow; 2^-32 by default"),
               cl::value_desc("P"), cl::sub(subcommand)) {}

analysis::QueueRequest QueueOptions::read(double timeoutSeconds) const {
  analysis::QueueRequest request{.timeoutSeconds = timeoutSeconds};
  if (size_.getNumOccurrences() > 0)
    request.size = readCountArgument(size_, "--queue-size", limits::arrayElements);
  if (failure_.getNumOccurrences() > 0)
    request.failure = readFailureProbability(failure_);
  return request;
}

} // namespace atomc::tool
