/* The forms of a residue lie a stride apart, and here that is n. A short multiple of a sparse n
   would leave most limbs as they are. So for such a built-in modulus the compiler replaces this
   file by one in which ATOMC_STRIDE_LIMBS lists a dense multiple of it. */
