# Turns the key and the message's digest into C. A product would keep its key in protected memory.
find_program(OPENSSL openssl REQUIRED)
execute_process(COMMAND ${OPENSSL} rsa -in ${KEY} -text -noout
                OUTPUT_VARIABLE key_text RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "'${KEY}' is not an RSA private key; name one with -DKEY=FILE")
elseif(key_text MATCHES "prime3:")
  message(FATAL_ERROR "'${KEY}' has more than two primes")
endif()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${KEY} ${MESSAGE})

# Sets `variable` to a number of the key in hexadecimal, and `variable`_bits to its whole bytes.
function(read_number variable label)
  if(key_text MATCHES "\n${label}: [0-9]+ \\(0x([0-9a-f]+)\\)")
    set(digits ${CMAKE_MATCH_1})
  elseif(key_text MATCHES "\n${label}:((\n +[0-9a-f:]+)+)")
    string(REGEX REPLACE "[ :\n]" "" digits "${CMAKE_MATCH_1}")
  endif()
  string(REGEX MATCH "[1-9a-f].*" digits "${digits}")
  string(LENGTH "${digits}" length)
  math(EXPR bits "(${length} + 1) / 2 * 8")
  set(${variable} ${digits} PARENT_SCOPE)
  set(${variable}_bits ${bits} PARENT_SCOPE)
endfunction()

# Makes a number in hexadecimal into the initializer of an array of so many bits.
function(spell_bytes variable bits)
  string(LENGTH ${${variable}} length)
  math(EXPR missing "${bits} / 4 - ${length}")
  string(REPEAT 0 ${missing} zeros)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${zeros}${${variable}}")
  set(${variable} "{${bytes}}" PARENT_SCOPE)
endfunction()

read_number(n modulus)
read_number(e publicExponent)
read_number(p prime1)
read_number(q prime2)
read_number(dp exponent1)
read_number(dq exponent2)
read_number(q_inverse coefficient)
file(SHA256 ${MESSAGE} digest)

set(MODULUS_BITS ${n_bits})
set(PUBLIC_EXPONENT_BITS ${e_bits})
set(PRIME_BITS ${p_bits})
if(q_bits GREATER p_bits)
  set(PRIME_BITS ${q_bits})
endif()

spell_bytes(n ${MODULUS_BITS})
spell_bytes(e ${PUBLIC_EXPONENT_BITS})
foreach(number p q dp dq q_inverse)
  spell_bytes(${number} ${PRIME_BITS})
endforeach()
spell_bytes(digest 256)
file(CONFIGURE OUTPUT inputs.h CONTENT [[
static const rsa_key key = {
  .n = @n@,
  .e = @e@,
  .p = @p@,
  .q = @q@,
  .dp = @dp@,
  .dq = @dq@,
  .q_inverse = @q_inverse@,
};
static const uint8_t digest[RSA_DIGEST_BYTES] = @digest@;
]] @ONLY)
