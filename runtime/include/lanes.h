/* Two products at once: one on the calling thread, and one on a thread that the program lends.

   The threads share a lane. The caller copies a job into it and raises `posted`; the lent thread
   computes it and sets `finished` to match. Until then the job is the lent thread's to read and the
   result its to write. It touches no other memory, so the caller may give up on it at any time and
   compute the product itself. No branch or wait depends on a secret. */
#ifndef ATOMC_LANES_H
#define ATOMC_LANES_H

#include "arith.h"

/* Keeps what the two threads write in different cache lines, wherever the lane lies. */
typedef atomc_limb atomc_gap[1024 / ATOMC_LIMB_BITS];

/* Nothing but limbs, so a public header may declare it as an array of them. */
typedef struct {
  atomc_gap before_posted;
  atomc_limb posted;
  atomc_limb closed;
  atomc_gap before_job;
  atomc_limb squaring;
  atomc_limb a[ATOMC_LIMBS];
  atomc_limb b[ATOMC_LIMBS];
  atomc_modulus modulus;
  atomc_gap before_result;
  atomc_limb result[ATOMC_LIMBS];
  atomc_gap before_finished;
  atomc_limb finished;
  atomc_gap before_private;
  /* The caller's own: its copy of `posted`, and whether `modulus` is the current one. */
  atomc_limb jobs;
  atomc_limb has_modulus;
} atomc_lane;

/* Prepares a lane, before any other thread sees it. */
void ATOMC_FN(lane_open)(atomc_lane *lane);

/* The work of the one lent thread. It spins until the lane is closed, then wipes the secrets in the
   lane and on its own stack. A lane that nobody serves never holds a secret. */
void ATOMC_FN(lane_serve)(atomc_lane *lane);

/* Lets lane_serve return. No call of `pair` may be running or follow. */
void ATOMC_FN(lane_close)(atomc_lane *lane);

/* Must come before `pair` whenever the modulus may have changed. The lane may be null. */
void ATOMC_FN(lane_begin)(atomc_lane *lane);

/* r0 = a0 * b0 and r1 = a1 * b1 on elements, where a null b asks for the squarer. Every operand is
   read before a result is written; r0 and r1 differ. The lane may be null. */
void ATOMC_FN(pair)(atomc_limb *r0, const atomc_limb *a0, const atomc_limb *b0, atomc_limb *r1,
                    const atomc_limb *a1, const atomc_limb *b1, const atomc_context *ctx,
                    atomc_lane *lane);

#endif
