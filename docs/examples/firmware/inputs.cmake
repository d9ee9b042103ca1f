# Turns the keys and the message's digest into C. A product would keep its keys in protected memory.
find_program(OPENSSL openssl REQUIRED)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
             ${RSA_KEY} ${EC_KEY} ${PEER_KEY} ${MESSAGE})

# Sets key_text to what OpenSSL prints of the key that this option names, which must match `kind`.
function(read_key option kind what)
  execute_process(COMMAND ${OPENSSL} pkey -in ${${option}} -text -noout OUTPUT_VARIABLE text)
  if(NOT text MATCHES "${kind}")
    message(FATAL_ERROR "'${${option}}' is not ${what}; name one with -D${option}=FILE")
  endif()
  set(key_text "${text}" PARENT_SCOPE)
endfunction()

# Sets `variable` to a number of the key in hexadecimal, without leading zeros.
function(read_number variable label)
  if(key_text MATCHES "\n${label}: [0-9]+ \\(0x([0-9a-f]+)\\)")
    set(digits ${CMAKE_MATCH_1})
  elseif(key_text MATCHES "\n${label}:((\n +[0-9a-f:]+)+)")
    string(REGEX REPLACE "[ :\n]" "" digits "${CMAKE_MATCH_1}")
  endif()
  string(REGEX MATCH "[1-9a-f].*" digits "${digits}")
  set(${variable} ${digits} PARENT_SCOPE)
endfunction()

# Makes a number in hexadecimal into the initializer of an array of so many bytes.
function(spell_bytes variable bytes)
  string(LENGTH ${${variable}} length)
  math(EXPR missing "2 * (${bytes}) - ${length}")
  if(missing LESS 0)
    message(FATAL_ERROR "the key's ${variable} is too long for this firmware")
  endif()
  string(REPEAT 0 ${missing} zeros)
  string(REGEX REPLACE "(..)" "0x\\1," spelled "${zeros}${${variable}}")
  set(${variable} "{${spelled}}" PARENT_SCOPE)
endfunction()

read_key(RSA_KEY ", 2 primes" "a private RSA key with two primes")
read_number(n modulus)
read_number(e publicExponent)
read_number(p prime1)
read_number(q prime2)
read_number(dp exponent1)
read_number(dq exponent2)
read_number(q_inverse coefficient)
string(LENGTH ${n} digits)
math(EXPR RSA_BITS "(${digits} + 1) / 2 * 8")
spell_bytes(n "${RSA_BITS} / 8")
spell_bytes(e 4)
foreach(number p q dp dq q_inverse)
  spell_bytes(${number} "(${RSA_BITS} + 8) / 16")
endforeach()

read_key(EC_KEY "priv:.*prime256v1" "a private key on P-256")
read_number(ec_key priv)
spell_bytes(ec_key 32)

# An uncompressed point is a 4, X and Y.
read_key(PEER_KEY "pub:\n +04.*prime256v1" "a key on P-256 with an uncompressed point")
read_number(peer_point pub)
string(SUBSTRING ${peer_point} 1 -1 peer_point)
spell_bytes(peer_point 64)

file(SHA256 ${MESSAGE} digest)
spell_bytes(digest 32)
file(CONFIGURE OUTPUT inputs.h CONTENT [[
static const rsa_public_key rsa_public = {.n = @n@, .e = @e@};
static const rsa_secret_key rsa_key = {
  .p = @p@,
  .q = @q@,
  .dp = @dp@,
  .dq = @dq@,
  .q_inverse = @q_inverse@,
};
static const uint8_t ec_key[P256Bytes] = @ec_key@;
static const uint8_t peer_point[2 * P256Bytes] = @peer_point@;
static const uint8_t digest[DigestBytes] = @digest@;
]] @ONLY)

if(BOARD STREQUAL avr)
  execute_process(COMMAND ${OPENSSL} rand -hex 16 OUTPUT_VARIABLE seed
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX REPLACE "(........)" "0x\\1," seed ${seed})
  file(CONFIGURE OUTPUT seed.h CONTENT "static const uint32_t seed[4] = {@seed@};\n" @ONLY)
endif()
