// The one integer polynomial.
