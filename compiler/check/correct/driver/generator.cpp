#include "check/correct/driver/generator.h"

namespace atomc::audit::exact {

/// All that is known of an object's address is that it is not null, so one stands for any function.
Generator::Generator(DriverRun &run, std::optional<unsigned> seed,
                     std::function<void(Node)> onFailure)
    : run_(run), onFailure_(std::move(onFailure)),
      function_(run.core.addObject(0, 1, Object::Use::Gone)),
      state_(run.terms.input(run.terms.pointerBits())) {
  if (seed)
    random_.emplace(gmp_randinit_lc_2exp_size, 64).seed(*seed);
  run.core.callback = {function_, [this] { serve(); }};
}

void Generator::serve() {
  constexpr unsigned arguments = 3;
  constexpr Bits longestDraw = 1 << 16;
  ExactDomain &core = run_.core;
  const unsigned size = core.architecture().pointerBytes;
  const Word out = core.argument(1, size);
  const Bits length = core.known(core.argument(2, size), "asks the generator for");
  if (core.argument(0, size) != state_ || length == 0 || length > longestDraw)
    core.giveUp("may call the generator with wrong arguments");
  core.checkBuffer(out, length, 1, /*writes=*/true, arguments);

  Parts bytes;
  while (random_ && bytes.size() < length)
    bytes.push_back({Word::constant(mpz_class(random_->get_z_bits(8)).get_ui()), 8});
  const Word drawn = random_ ? concat(bytes, &run_.terms) : run_.terms.input(8 * length);
  core.write(out, length, drawn);
  draws_.push_back({drawn, static_cast<unsigned>(8 * length)});
  // An `int` is as wide as a pointer on these cores.
  const Word status = random_ ? Word{} : run_.terms.input(8 * size);
  onFailure_(run_.control.bitOf(!isZero(status), 0));
  core.returnAtOnce(arguments, {status, 8 * size});
}

std::optional<Word> Generator::take(unsigned bytes) {
  while (!draws_.empty()) {
    const Part draw = draws_.front();
    draws_.pop_front();
    if (draw.width == 8 * bytes)
      return draw.word;
  }
  return std::nullopt;
}

} // namespace atomc::audit::exact
