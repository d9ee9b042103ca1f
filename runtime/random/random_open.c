#include "random.h"

void ATOMC_FN(random_open)(atomc_random *source, atomc_generator generator, void *state) {
  source->generator = generator;
  source->state = state;
  source->failure = 0;
}
