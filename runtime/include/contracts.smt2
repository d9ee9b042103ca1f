; The vocabulary of the contracts in the files functions.def, which are terms of SMT-LIB.
;
; Whoever reads this first defines the integers n, R and `ones`: the modulus and the radix of
; kernels.h, and a limb with every bit set. A contract assumes a context that has been set up.
; A parameter stands for its value, and a pointer for the natural number that its limbs or its
; big-endian bytes hold: before the call if it points to const, and else after the call, with old_NAME
; for before. `result` is the value that is returned.

(define-fun is_mask ((x Int)) Bool (or (= x 0) (= x ones)))
(define-fun mask_of ((set Bool)) Int (ite set ones 0))
(define-fun masked ((x Int) (by Int)) Int (ite (= by 0) 0 x))
(define-fun congruent ((x Int) (y Int)) Bool (= (mod (- x y) n) 0))

; 256^k, and a scalar of k bytes in two's complement.
(define-fun-rec span ((k Int)) Int (ite (<= k 0) 1 (* 256 (span (- k 1)))))
(define-fun signed ((x Int) (k Int)) Int (ite (< (* 2 x) (span k)) x (- x (span k))))

; One of the consecutive elements in a table.
(declare-fun entry (Int Int) Int)

; Each layer gives these its own sense: which limbs are an element, what they stand for, the
; operations on that, and its form in bytes. In a group `times` is the group's law, and (integer 1)
; its neutral element.
(declare-sort Meaning 0)
(declare-fun element (Int) Bool)
(declare-fun meaning (Int) Meaning)
(declare-fun integer (Int) Meaning)
(declare-fun plus (Meaning Meaning) Meaning)
(declare-fun times (Meaning Meaning) Meaning)
(declare-fun decoded (Int) Meaning)
(declare-fun encoded (Meaning) Int)
(define-fun holds ((x Int) (v Meaning)) Bool (and (element x) (= (meaning x) v)))
(define-fun unit ((v Meaning)) Bool (exists ((w Meaning)) (= (times v w) (integer 1))))
